"""A question as a scikit-learn classifier."""

import re
import warnings
from typing import Any, Self

import numpy
import pyarrow
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from . import _frames
from ._diagnostics import Error, Note
from ._loading import discover, parse
from ._program import Program
from ._variable import Variable, label_of, read_variables

__all__ = ["Classifier"]


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts the one variable that `question` searches, from its known variables.

    `fit` learns the program's `learned` tables, and with `all` its other tables too. If `learn` is false, they stay as they are.
    A frame gives its variables by name, and an array has the known ones in the question's order.

    Without a program, `fit` discovers a tree-augmented classifier, with at most `bins` bins for each column of numbers.
    A label that it never saw then counts as missing, and a number outside a range as its nearest end.
    """

    program_: Program
    classes_: NDArray[Any]

    def __init__(
        self,
        program: Program | None = None,
        question: str = "classify",
        *,
        learn: bool = True,
        all: bool = False,
        prior: float | None = None,
        bins: int | None = None,
    ) -> None:
        self.program = program
        self.question = question
        self.learn = learn
        self.all = all
        self.prior = prior
        self.bins = bins

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise ValueError(
                "this classifier requires y to be passed, but the target y is None"
            )
        rows = self._rows(X, is_fitting=True)
        y = column_or_1d(
            check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
        )
        check_consistent_length(range(len(rows)), y)
        check_classification_targets(y)
        classes, indices = numpy.unique(y, return_inverse=True)
        if self.program is None:
            self._discover(rows, classes, indices)
        else:
            self._teach(self.program, rows, classes, indices)
        return self

    def predict_proba(self, X: Any) -> NDArray[numpy.float64]:
        check_is_fitted(self)
        rows = self._rows(X, is_fitting=False)
        if self.program is None:
            answers = self._ask_leniently(rows)
        else:
            answers = self.program_.ask(self._question, rows)
        return numpy.column_stack(
            [answers.column(position).to_numpy() for position in self._positions]
        )

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return numpy.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _ask_leniently(self, rows: pyarrow.Table) -> Any:
        rows = _within_ranges(self.program_, rows)
        # `fit` has told of the columns that it left out.
        with warnings.catch_warnings(action="ignore", category=Note):
            try:
                return self.program_.ask(self._question, rows)
            except Error:
                return self.program_.ask(
                    self._question, _without_strange_cells(self.program_, rows)
                )

    def _discover(
        self, rows: pyarrow.Table, classes: NDArray[Any], indices: NDArray[Any]
    ) -> None:
        if len(classes) < 2:
            raise ValueError("y has only one class; a classifier needs two or more")
        target = "y"
        while target in rows.column_names:
            target += "_"
        labels = list(map(label_of, classes))
        if not all(re.fullmatch(r"[A-Za-z0-9_]+", label) for label in labels):
            labels = [f"class_{index}" for index in range(len(classes))]
        # Declared here, the target keeps its classes, where discovery might put numbers into bins.
        values = ", ".join(f'"{label}"' for label in labels)
        start = parse(
            f"program Classifier variables {{ {target} : {{ {values} }} }} decomposition {{ P({target}) }} forms {{ P({target}) = uniform }}"
        )
        rows = rows.append_column(
            target, pyarrow.DictionaryArray.from_arrays(indices, labels)
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "an arc says", Note)
            self.program_ = discover(
                rows, start=start, target=target, prior=self.prior, bins=self.bins
            )
        self.classes_ = classes
        self._question = "classify"
        self._positions = list(range(len(classes)))

    def _teach(
        self,
        program: Program,
        rows: pyarrow.Table,
        classes: NDArray[Any],
        indices: NDArray[Any],
    ) -> None:
        asked = program._question(self.question)
        if (
            len(asked.searched) != 1
            or asked.searched[0].kind == "real"
            or asked.native.is_filter()
            or asked.native.chooses()
        ):
            raise ValueError(
                f"{self.question!r} is not a plain question about one discrete variable"
            )
        [target] = asked.searched
        positions = []
        for value in classes:
            position = asked.native.index_meant(label_of(value))
            if position is None:
                raise ValueError(
                    f"y has {label_of(value)!r}, which is no value of {target.name!r}"
                )
            positions.append(position)
        if self.learn:
            column = pyarrow.DictionaryArray.from_arrays(
                numpy.array(positions)[indices], list(target.labels)
            )
            program = program.learn(
                rows.append_column(target.name, column), all=self.all, prior=self.prior
            )
        self.program_ = program
        self._question = self.question
        [target] = program._question(self.question).searched
        if sorted(positions) != list(range(len(target.labels))):
            # The probabilities must cover the values that `y` lacks too.
            classes, order = numpy.unique(_values(target), return_index=True)
            positions = order.tolist()
        self.classes_ = classes
        self._positions = positions

    def _rows(self, X: Any, is_fitting: bool) -> pyarrow.Table:
        """A frame keeps its types, which a check of it as an array would lose."""
        is_frame = (
            hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", ())) == 2
        )
        if not is_frame:
            X = check_array(
                X, dtype=None, ensure_all_finite="allow-nan", estimator=self
            )
        validate_data(self, X, reset=is_fitting, skip_check_array=True)
        columns = (
            pyarrow.table(_frames.stream_of(X)).columns
            if is_frame
            else [_column(it) for it in X.T]
        )
        return pyarrow.table(columns, names=self._column_names())

    def _column_names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        if self.program is None:
            return [f"x{position}" for position in range(self.n_features_in_)]
        names = [
            it.name
            for it in read_variables(
                self.program._question(self.question).native.known()
            )
        ]
        if len(names) != self.n_features_in_:
            raise ValueError(
                f"X has {self.n_features_in_} features, but {self.question!r} knows {names}"
            )
        return names


def _column(cells: NDArray[Any]) -> Any:
    return _frames.as_text(cells) if cells.dtype == object else pyarrow.array(cells)


def _within_ranges(program: Program, rows: pyarrow.Table) -> pyarrow.Table:
    """`rows` with the nearest value for each number that a range lacks."""
    for position, (name, column) in enumerate(
        zip(rows.column_names, rows.columns, strict=True)
    ):
        variable = program.variables.get(name.strip())
        is_number = pyarrow.types.is_integer(column.type) or pyarrow.types.is_floating(
            column.type
        )
        if variable and variable.ends and is_number:
            nearest = numpy.clip(
                column.to_numpy().astype(float).round(), *variable.ends
            )
            rows = rows.set_column(position, name, pyarrow.array(nearest))
    return rows


def _without_strange_cells(program: Program, rows: pyarrow.Table) -> pyarrow.Table:
    """`rows` with a null for each cell that is no value. bp itself tells which, so that each is read as it was in `fit`."""
    for position, (name, column) in enumerate(
        zip(rows.column_names, rows.columns, strict=True)
    ):
        if name.strip() in program.variables:
            answers = program.ask(
                "classify", pyarrow.table({name: column}), keep_errors=True
            )
            is_strange = answers.columns[-1].is_valid().to_numpy()
            kept = pyarrow.array(numpy.arange(len(rows)), mask=is_strange)
            # pyarrow cannot pick from polars' kind of text.
            is_view = column.type == pyarrow.string_view()
            cells = column.cast(pyarrow.large_string()) if is_view else column
            rows = rows.set_column(position, name, cells.take(kept))
    return rows


def _values(variable: Variable) -> list[Any]:
    if variable.kind == "bool":
        return [False, True]
    return list(
        range(variable.ends[0], variable.ends[1] + 1)
        if variable.ends
        else variable.labels
    )
