"""Data frames on their way in, and results on their way out in the same library."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias

from ._variable import Variable, label_of

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

    #: The JSON of the columns, the numbers column by column, and each row's error.
    Results: TypeAlias = tuple[str, NDArray[float64], list[tuple[int, str]]]


class Frame(Protocol):
    """Anything with the Arrow stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]
Path: TypeAlias = str | os.PathLike[str]
#: A frame, a CSV file, or a list of those.
Data: TypeAlias = Frame | Path | Sequence[Frame | Path]

#: The column of messages that `keep_errors` adds.
ERROR_COLUMN = "error"


def library_of(frame: object) -> Library:
    packages = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__}
    return (
        "pandas"
        if "pandas" in packages
        else "polars"
        if "polars" in packages
        else "pyarrow"
    )


def stream_of(frame: Any) -> object:
    # A single column has the interface too.
    is_column = type(frame).__name__ in ("Series", "ChunkedArray")
    if not hasattr(frame, "__arrow_c_stream__") or is_column:
        raise TypeError(
            f"expected a pandas, polars or pyarrow frame, and not a {type(frame).__name__}"
        )
    library = library_of(frame)
    return (
        _from_pandas(frame)
        if library == "pandas"
        else _from_polars(frame)
        if library == "polars"
        else frame
    )


def _from_pandas(frame: Any) -> object:
    """pandas' own stream has the index as a column, refuses mixed columns, and checks categoricals slowly."""
    import pyarrow

    def array(column: Any) -> Any:
        if column.dtype == "category":
            codes = column.array.codes
            keys = pyarrow.array(
                codes, mask=codes < 0 if codes.min(initial=0) < 0 else None
            )
            values = array(column.array.categories)
            if isinstance(values, pyarrow.ChunkedArray):
                values = values.combine_chunks()
            return pyarrow.DictionaryArray.from_arrays(keys, values, safe=False)
        # Arrow would keep only the numbers behind an interval or a period.
        if not str(column.dtype).startswith(("interval", "period")):
            with contextlib.suppress(pyarrow.ArrowException, OverflowError, TypeError):
                return pyarrow.array(column, from_pandas=True)
        return as_text(column)

    if frame.shape[1] == 0:
        return pyarrow.table({"rows": pyarrow.nulls(len(frame))}).select([])
    return pyarrow.table(
        [array(column) for _, column in frame.items()],
        names=list(map(str, frame.columns)),
    )


def _from_polars(frame: Any) -> object:
    """polars exports these two types in ways of its own."""
    odd = [
        name
        for name, kind in frame.schema.items()
        if str(kind) in ("Null", "Int128", "UInt128")
    ]
    return frame.cast(dict.fromkeys(odd, str)) if odd else frame


def as_text(cells: Iterable[Any]) -> Any:
    """An Arrow array of what Python's objects say, as the Rust half would spell them."""
    import pyarrow

    def text(cell: Any) -> str | None:
        if isinstance(cell, list | tuple) or getattr(cell, "ndim", 0) > 0:
            return "\t".join(map(str, cell)) if len(cell) > 1 else str(list(cell))
        # NaN and NaT differ from themselves, and pandas' NA cannot say.
        is_missing = cell is None or type(cell).__name__ == "NAType" or cell != cell  # noqa: PLR0124
        return None if is_missing else label_of(cell)

    return pyarrow.array(list(map(text, cells)), pyarrow.string())


def sources_of(data: Data) -> list[object]:
    parts = data if isinstance(data, list | tuple) else [data]
    return [
        part if isinstance(part, str | os.PathLike) else stream_of(part)
        for part in parts
    ]


class _Column(NamedTuple):
    name: str
    #: With `labels`, these are their indices.
    cells: NDArray[Any]
    labels: tuple[str, ...] | None = None
    is_empty: NDArray[Any] | None = None


def frame_of(
    results: Results,
    searched: Sequence[Variable],
    library: Library,
    index: Any = None,
    keeps_errors: bool = False,
) -> Any:
    """`index` is that of the pandas frame that was answered."""
    described, numbers, errors = results
    layout = json.loads(described)
    grid = numbers.reshape(len(layout), -1)
    names = [column["name"] for column in layout]
    if (
        library == "pandas"
        and not keeps_errors
        and all(column["holds"] == "number" for column in layout)
    ):
        import pandas

        return pandas.DataFrame(grid.T, index=index, columns=names, copy=False)
    columns = [
        _column(it["name"], it["holds"], cells, searched, bool(errors))
        for it, cells in zip(layout, grid, strict=True)
    ]
    if keeps_errors:
        columns.append(_messages(errors, grid.shape[1]))
    columns = _named_apart(columns)
    if library == "pandas":
        return _in_pandas(columns, index)
    if library not in ("polars", "pyarrow"):
        raise ValueError(
            f"there is no library {library!r}; choose pandas, polars or pyarrow"
        )
    return _in_polars(columns) if library == "polars" else _in_pyarrow(columns)


def _column(
    name: str,
    holds: Any,
    numbers: NDArray[float64],
    searched: Sequence[Variable],
    has_errors: bool,
) -> _Column:
    import numpy

    empty = numpy.isnan(numbers) if has_errors or holds == "optional_number" else None
    variable = searched[holds["value"]] if isinstance(holds, dict) else None
    if holds in ("number", "optional_number") or (variable and variable.kind == "real"):
        return _Column(name, numbers, is_empty=empty)
    indices = (numbers if empty is None else numpy.where(empty, 0, numbers)).astype(
        numpy.int32
    )
    if variable is None or variable.kind == "bool":
        return _Column(name, indices.astype(bool), is_empty=empty)
    if variable.ends:
        return _Column(
            name, indices.astype(numpy.int64) + variable.ends[0], is_empty=empty
        )
    if variable.kind == "intervals":
        return _Column(
            name, numpy.array(variable.labels, dtype=float)[indices], is_empty=empty
        )
    return _Column(name, indices, variable.labels, empty)


def _messages(errors: list[tuple[int, str]], rows: int) -> _Column:
    import numpy

    indices = numpy.full(rows, -1, dtype=numpy.int32)
    messages: dict[str, int] = {}
    for row, message in errors:
        indices[row] = messages.setdefault(message, len(messages))
    return _Column(ERROR_COLUMN, indices.clip(0), tuple(messages), indices < 0)


def _named_apart(columns: list[_Column]) -> list[_Column]:
    """A variable may be called `p` or `error` too. The later column then gets an underscore."""
    named: dict[str, _Column] = {}
    for column in columns:
        while column.name in named:
            column = column._replace(name=column.name + "_")
        named[column.name] = column
    return list(named.values())


def _in_pandas(columns: list[_Column], index: Any) -> Any:
    import numpy
    import pandas

    def array(column: _Column) -> Any:
        _, cells, labels, is_empty = column
        if labels is not None:
            codes = cells if is_empty is None else numpy.where(is_empty, -1, cells)
            return pandas.Categorical.from_codes(
                codes, categories=pandas.Index(labels, dtype=str)
            )
        if is_empty is None:
            return cells
        nullable = pandas.array(cells)
        nullable[is_empty] = pandas.NA
        return nullable

    return pandas.DataFrame(
        {column.name: array(column) for column in columns}, index=index, copy=False
    )


def _in_polars(columns: list[_Column]) -> Any:
    import polars

    def series(column: _Column) -> Any:
        name, cells, labels, is_empty = column
        made = polars.Series(name, cells)
        if is_empty is not None:
            made = made.set(polars.Series(is_empty), None)
        return (
            made
            if labels is None
            else polars.Series(name, labels, dtype=polars.Enum(labels)).gather(made)
        )

    return polars.DataFrame([series(column) for column in columns])


def _in_pyarrow(columns: list[_Column]) -> Any:
    import pyarrow

    def array(column: _Column) -> Any:
        made = pyarrow.array(column.cells, mask=column.is_empty)
        if column.labels is None:
            return made
        return pyarrow.DictionaryArray.from_arrays(
            made, pyarrow.array(column.labels, pyarrow.string())
        )

    return pyarrow.table({column.name: array(column) for column in columns})
