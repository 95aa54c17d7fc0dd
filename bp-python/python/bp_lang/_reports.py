"""How learning went, and how well a model fits."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Learned:
    """How the learning of a program went."""

    rows: int
    #: Of EM; 0 if no cell was blank and no variable hidden.
    iterations: int
    converged: bool
    #: Of the rows, if EM ran.
    log_likelihood: float | None
    #: The log-likelihood of the held-out rows, if there were any.
    held_out: float | None


@dataclass(frozen=True)
class Score:
    """The figures of `bp score`. Those from `target` on are there if a target was given."""

    rows: float
    log_likelihood: float
    parameters: float
    #: Folds have none.
    bic: float | None = None
    folds: list[dict[str, float]] = field(default_factory=list, repr=False)
    target: str | None = None
    target_rows: float | None = field(default=None, repr=False)
    accuracy: float | None = None
    log_loss: float | None = None
    #: The target's labels, which order the rows (actual) and the columns (best) of `confusion`.
    values: list[str] = field(default_factory=list, repr=False)
    confusion: list[list[float]] = field(default_factory=list, repr=False)
    calibration: list[dict[str, float]] = field(default_factory=list, repr=False)


def read_learned(text: str) -> Learned:
    record = json.loads(text)
    return Learned(
        **record | {"held_out": record["held_out"] and float(record["held_out"])}
    )
