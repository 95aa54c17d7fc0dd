"""Variables and their values."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Literal["labels", "bool", "range", "open", "bins", "intervals", "real"]
    _listed: tuple[str, ...] = field(repr=False)
    #: The first and the last value of a range or an open type.
    ends: tuple[int, int] | None = field(repr=False)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Its values as a program writes them, in declared order. A real has none."""
        if self.ends is None:
            return self._listed
        return tuple(map(str, range(self.ends[0], self.ends[1] + 1)))


def read_variables(text: str) -> tuple[Variable, ...]:
    return tuple(
        Variable(name, kind, tuple(listed), ends and (ends[0], ends[1]))
        for name, kind, listed, ends in json.loads(text)
    )


def label_of(value: object) -> str:
    """A Python value as a program writes it."""
    text = str(value)
    return (
        text.lower()
        if text in ("True", "False") and not isinstance(value, str)
        else text
    )
