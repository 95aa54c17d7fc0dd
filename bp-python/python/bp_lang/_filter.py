"""A filter that takes one time step with each call."""

from collections.abc import Callable, Mapping

from . import _native
from ._answers import Answer
from ._question import case_of
from ._variable import Variable


class Filter:
    """A filter with its belief, from `Program.filter`. A copy or a pickle of it goes on from the same belief."""

    def __init__(
        self,
        native: _native.Filter,
        searched: tuple[Variable, ...],
        start_anew: Callable[[], "Filter"],
    ) -> None:
        self._native = native
        self._searched = searched
        self._start_anew = start_anew

    def step(self, known: Mapping[str, object] | None = None) -> Answer:
        """Answers for these known values, and carries the answer on. An error leaves the belief as it was."""
        return Answer(self._searched, self._native.step(case_of(known), True))

    def advance(self, controls: Mapping[str, object] | None = None) -> Answer:
        """Takes a step in which nothing is seen."""
        return Answer(self._searched, self._native.step(case_of(controls), False))

    def __reduce__(self) -> tuple[object, ...]:
        return self._start_anew, (), self._native.save()

    def __setstate__(self, belief: str) -> None:
        self._native.restore(belief)
