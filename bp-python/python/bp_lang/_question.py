"""A question that has been checked, and keeps its plans."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _frames, _native
from ._answers import MarginalLayout
from ._settings import Asking, as_json
from ._variable import read_variables

if TYPE_CHECKING:
    from ._answers import Found


def is_frame(known: object) -> bool:
    """One case is a mapping or a row of pandas. All else has to be a frame, and gets that error if it is not."""
    return not (
        known is None
        or isinstance(known, dict | Mapping)
        or hasattr(known, "keys")
        and getattr(known, "ndim", 2) == 1
    )


def case_of(known: Any) -> dict[str, Any]:
    return {} if known is None else dict(known)


class Question:
    def __init__(
        self,
        program: _native.Program,
        text: str | None,
        only: tuple[str, ...] | None = None,
        do: tuple[str, ...] = (),
    ) -> None:
        """Without `text`, it is about all variables or `only` some, and those of `do` are set from outside."""
        self.native = _native.Question(program, text, only, do)
        self.searched = read_variables(self.native.searched())

    @cached_property
    def layout(self) -> MarginalLayout:
        return MarginalLayout(self.searched)

    def find(
        self,
        wanted: str,
        known: Mapping[str, object] | None,
        asking: Mapping[str, object],
    ) -> Found:
        if not asking:
            return self.native.find(wanted, case_of(known), None)
        for name in asking.keys() - Asking.__optional_keys__:
            raise TypeError(f"there is no argument {name!r} for one case")
        return self.native.find(wanted, case_of(known), as_json(asking))

    def find_each(self, wanted: str, frame: Any, asking: Mapping[str, object]) -> Any:
        if self.native.chooses() != (wanted == "advice"):
            raise TypeError(
                "`choose` answers a question that is a `choose`, and no other call does"
            )
        results = self.native.find_each(
            wanted, _frames.stream_of(frame), as_json(asking)
        )
        library = _frames.library_of(frame)
        index = frame.index if library == "pandas" else None
        return _frames.frame_of(
            results, self.searched, library, index, bool(asking.get("keep_errors"))
        )
