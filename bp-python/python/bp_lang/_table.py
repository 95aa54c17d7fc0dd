"""A term's table, to look at."""

import json

from . import _html


class Table:
    """Up to 24 rows of a term's table, and its 32 heaviest columns."""

    def __init__(self, term: str, window: str) -> None:
        record = json.loads(window)
        self.term = term
        #: The labels of the parents in each row, and of the left side in each column.
        self.rows: list[tuple[str, ...]] = list(map(tuple, record["rows"]["labels"]))
        self.columns: list[tuple[str, ...]] = list(
            map(tuple, record["columns"]["labels"])
        )
        self.p: list[list[float]] = record["cells"]
        self._sides = {"rows": record["rows"], "columns": record["columns"]}

    def __repr__(self) -> str:
        rows = (
            f"{row!r}: {[round(p, 6) for p in cells]}"
            for row, cells in zip(self.rows, self.p, strict=True)
        )
        return "\n".join(
            [f"{self.term}: {self.columns!r}", *rows, self._omissions()]
        ).rstrip()

    def _repr_html_(self) -> str:
        parents, left = (side["variables"] for side in self._sides.values())
        outcomes = [
            " ".join(map("=".join, zip(left, labels, strict=True)))
            for labels in self.columns
        ]
        body = (
            [*map(_html.heading, row), *map(_html.shaded, cells)]
            for row, cells in zip(self.rows, self.p, strict=True)
        )
        return _html.table(
            [map(_html.heading, [*parents, *outcomes])],
            body,
            f"{self.term} {self._omissions()}",
        )

    def _omissions(self) -> str:
        cut = [
            f"{len(side['labels'])} of {side['total']:,.0f} {name}"
            for name, side in self._sides.items()
            if len(side["labels"]) < side["total"]
        ]
        return f"({' and '.join(cut)}; `given` picks others)" if cut else ""
