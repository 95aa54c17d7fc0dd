"""Errors and warnings. The Rust half calls `error_of` and `warn`."""

import json
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Literal


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. As a string, it is what `bp check` prints."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    help: str | None
    file: str | None
    line: int | None
    column: int | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


class Error(ValueError):
    """bp refuses a program, a question or some data."""

    def __init__(
        self, diagnostics: Sequence[Diagnostic], row: int | None = None
    ) -> None:
        super().__init__(diagnostics, row)
        self.diagnostics = tuple(diagnostics)
        #: The position of the frame's row that has no answer, if that is the fault.
        self.row = row

    def __str__(self) -> str:
        text = "\n\n".join(map(str, self.diagnostics))
        if self.row is None:
            return text
        return f"{text}\nnote: this is row {self.row} of the frame; `keep_errors=True` answers the others"


class ImpossibleEvidence(Error):
    """The known values have probability zero."""


class Note(UserWarning):
    """A choice that bp made for its caller, such as to ignore a column, or a warning about a model."""


def read_diagnostics(text: str) -> tuple[Diagnostic, ...]:
    keys = ("severity", "code", "message", "help", "file", "line", "column")
    return tuple(
        Diagnostic(**{key: fields.get(key) for key in keys}, text=shown)
        for fields, shown in json.loads(text)
    )


def error_of(diagnostics: str, is_impossible: bool, row: int | None) -> Error:
    return (ImpossibleEvidence if is_impossible else Error)(
        read_diagnostics(diagnostics), row
    )


def warn(notes: Sequence[str], diagnostics: str = "[]") -> None:
    """Issues each as a `Note`, at the line that called this package."""
    level = 1
    caller: FrameType | None = sys._getframe()
    while caller and caller.f_globals.get("__package__") == __package__:
        caller = caller.f_back
        level += 1
    for text in (*notes, *map(str, read_diagnostics(diagnostics))):
        warnings.warn(text, Note, stacklevel=level)
