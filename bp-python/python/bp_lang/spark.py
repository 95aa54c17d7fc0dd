"""Learning and asking on Spark. Each executor needs this package."""

import itertools
import pickle
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Unpack

import pyarrow
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from . import _native
from ._diagnostics import Error, Note, warn
from ._program import Program
from ._settings import AskingRows, Learning, as_json

__all__ = ["ask", "learn"]

_Batches = Iterator[pyarrow.RecordBatch]


def learn(
    program: Program,
    frame: DataFrame,
    *,
    order: str | None = None,
    **learning: Unpack[Learning],
) -> Program:
    """Like `Program.learn`. It reads `frame` once to count, and once more for each pass of EM.

    With `filter` or `previous`, the columns `episode` and `order` say how the rows follow each other.
    """
    settings = as_json(learning)
    if learning.get("filter") or learning.get("previous") or order:
        frame = _in_sequence(frame, learning.get("episode"), order)

    def each_partition(tables: str | None) -> list[str]:
        read = partial(_read_partition, program, settings, tables)
        # Spark returns one result for each partition, however often its task ran.
        reports = [
            pickle.loads(row.report)
            for row in _map_batches(frame, read, "report binary").collect()
        ]
        if reports and tables is None:
            # All partitions have the same columns, and so the same to say about them.
            warn(reports[0][1])
        for result, _ in reports:
            if isinstance(result, Error):
                raise result
        return [result for result, _ in reports]

    return program._taught(
        *_native.learn_from_partitions(program._native, each_partition, settings)
    )


def ask(
    program: Program,
    question: str,
    frame: DataFrame,
    *,
    order: str | None = None,
    smooth: bool = False,
    **asking: Unpack[AskingRows],
) -> DataFrame:
    """`frame` with the columns of `Program.ask` after its own, or for a `choose` those of `Program.choose`.

    For a filter, the columns `episode` and `order` say how the rows follow each other.
    """
    asked = program._question(question).native
    wanted = "advice" if asked.chooses() else "smoothed" if smooth else "distribution"
    answer = partial(_with_answers, program, question, wanted, {"threads": 1, **asking})
    if asked.is_filter() or order:
        frame = _in_sequence(frame, asking.get("episode"), order)
    # Without any row, this finds the mistakes in the columns before Spark starts a job.
    added = answer(frame.limit(0).toArrow()).schema
    added = pyarrow.schema(list(added)[len(frame.columns) :])
    for name in set(added.names) & set(frame.columns):
        raise ValueError(f"the frame has a column {name!r} already; drop or rename it")
    schema = StructType([*frame.schema, *from_arrow_schema(added)])
    return _map_batches(
        frame, partial(_answer_partition, answer, asked.is_filter()), schema
    )


def _map_batches(
    frame: DataFrame, function: Callable[[_Batches], _Batches], schema: StructType | str
) -> DataFrame:
    """`mapInArrow` fails on a column with a dot in its name, so the columns pass through it under other names."""
    names = frame.columns
    numbered = frame.toDF(*(f"_{position}" for position in range(len(names))))
    return numbered.mapInArrow(
        lambda batches: function(it.rename_columns(names) for it in batches), schema
    )


def _in_sequence(frame: DataFrame, episode: str | None, order: str | None) -> DataFrame:
    """Puts each episode into one partition, in order. Without episodes that is all the rows."""
    if order is None:
        raise ValueError(
            "Spark keeps rows in no order; name the column that orders the time steps with `order=`"
        )
    if episode is None:
        return frame.repartition(1).sortWithinPartitions(_column(order))
    return frame.repartition(_column(episode)).sortWithinPartitions(
        _column(episode), _column(order)
    )


def _column(name: str) -> Column:
    """Spark would read a dot in a plain name as a field of a struct."""
    return functions.col("`" + name.replace("`", "``") + "`")


def _read_partition(
    program: Program, settings: str, tables: str | None, batches: _Batches
) -> _Batches:
    """Reports a refusal as a result, since Spark would only repeat it. Any other fault fails the task."""
    first = next(batches, None)
    if first is None:
        return
    faults: list[BaseException] = []

    def watched() -> _Batches:
        try:
            yield from itertools.chain([first], batches)
        except Exception as fault:
            faults.append(fault)
            raise

    context = TaskContext.get()
    name = f"partition {context.partitionId() if context else 0}"
    rows = pyarrow.RecordBatchReader.from_batches(first.schema, watched())
    result: str | Error
    with warnings.catch_warnings(record=True, action="ignore") as notes:
        warnings.simplefilter("always", Note)
        try:
            result = _native.read_partition(
                program._native, rows, name, tables, settings
            )
        except Error as refusal:
            result = refusal
    for fault in faults:
        raise fault
    yield pyarrow.record_batch(
        {"report": [pickle.dumps((result, [str(note.message) for note in notes]))]}
    )


def _answer_partition(
    answer: Callable[[pyarrow.Table], pyarrow.Table], is_filter: bool, batches: _Batches
) -> _Batches:
    # A filter carries its beliefs from batch to batch.
    for part in [list(batches)] if is_filter else ([batch] for batch in batches):
        if part:
            yield from answer(pyarrow.Table.from_batches(part)).to_batches()


def _with_answers(
    program: Program,
    question: str,
    wanted: str,
    asking: dict[str, Any],
    rows: pyarrow.Table,
) -> pyarrow.Table:
    results = program._question(question).find_each(wanted, rows, asking)
    for name, column in zip(results.column_names, results.columns, strict=True):
        # Spark has no categoricals.
        is_categorical = pyarrow.types.is_dictionary(column.type)
        rows = rows.append_column(
            name, column.cast(pyarrow.string()) if is_categorical else column
        )
    return rows
