"""The ways to come by a program."""

import os
from typing import Unpack

from . import _frames, _native
from ._diagnostics import Diagnostic, read_diagnostics
from ._frames import Data, Path
from ._program import Program
from ._settings import Discovering, Limits, Loading, as_json

#: The name of a program that has no file. Its extension chooses the format.
_NO_FILE = "<text>.bp"


def load(path: Path, **loading: Unpack[Loading]) -> Program:
    """Reads a `.bp` file, or a network from another tool."""
    return _read(path, {}, loading)


def parse(text: str, *, name: Path = _NO_FILE, **loading: Unpack[Loading]) -> Program:
    """Reads `text` as if it were the file `name`, whose extension chooses the format."""
    return _read(name, {os.path.abspath(name): text.encode()}, loading)


def check(path: Path, **loading: Unpack[Loading]) -> tuple[Diagnostic, ...]:
    """Every error and warning in a file, as `bp check` finds them. A mistake in the file raises nothing."""
    return read_diagnostics(_native.check(os.path.abspath(path), {}, as_json(loading)))


def discover(
    data: Data, *, start: Program | None = None, **discovering: Unpack[Discovering]
) -> Program:
    """Makes a program from `data` alone, or keeps the types and arcs of `start`. An arc is no sign of a cause."""
    settings = dict(discovering)
    limits = as_json(
        {
            name: settings.pop(name)
            for name in sorted(Limits.__optional_keys__ & settings.keys())
        }
    )
    native = _native.discover(
        _frames.sources_of(data),
        start._native if start else None,
        os.path.abspath(_NO_FILE),
        as_json(settings),
        limits,
    )
    return Program(native, limits)


def _read(path: Path, files: dict[str, bytes], loading: Loading) -> Program:
    # An absolute path still names its neighbours after the current folder has changed. So does that of a constant's file.
    constants = {
        name: os.path.abspath(it) if isinstance(it, str | os.PathLike) else it
        for name, it in loading.get("constants", {}).items()
    }
    settings = as_json({**loading, "constants": constants})
    return Program(_native.Program(os.path.abspath(path), files, settings), settings)
