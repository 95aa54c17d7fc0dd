"""The keyword arguments that several calls share. Most are named after the command's flags."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict


class Limits(TypedDict, total=False):
    memory_limit: float
    work_limit: float
    particles: int


class Loading(Limits, total=False):
    constants: Mapping[str, Any]


class Asking(TypedDict, total=False):
    approximate: bool
    seconds: float
    seed: int


class AskingRows(Asking, total=False):
    episode: str
    missing: Sequence[str]
    keep_errors: bool
    threads: int


class Learning(TypedDict, total=False):
    all: bool
    prior: float | None
    sizes: Mapping[str, int]
    weight: str | None
    columns: Mapping[str, str]
    previous: Mapping[str, str]
    hidden: Sequence[str]
    filter: str
    episode: str
    missing: Sequence[str]
    seed: int
    restarts: int
    iterations: int
    tolerance: float


class Discovering(Limits, total=False):
    target: str
    forbid: Sequence[tuple[str, str]]
    max_parents: int
    ignore: Sequence[str]
    weight: str | None
    missing: Sequence[str]
    bins: int | None
    prior: float | None
    seed: int
    restarts: int


def as_json(settings: Mapping[str, object]) -> str:
    """The Rust half checks their names and types."""
    return json.dumps(settings, default=_plain, allow_nan=False, ensure_ascii=False)


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"an argument cannot be a {type(value).__name__}")
