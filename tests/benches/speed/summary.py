"""Joins and means of the raw results, for the tables and the chart."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import geometric_mean, linear_regression
from typing import Any

from .results import Record, Results
from .text import name

HEAVY_MULTIPLY_ADDS = 1e5


@dataclass(frozen=True)
class Contest:
    """One shared question: bp's record, and those of the peers with and without an answer."""

    ours: Record
    answered: dict[str, Record]
    failed: dict[str, Record]

    @property
    def fastest(self) -> Record:
        return min(self.answered.values(), key=lambda it: it["per_case_s"])

    @property
    def gain(self) -> float:
        return float(self.fastest["per_case_s"] / self.ours["per_case_s"])

    @property
    def gain_without_python(self) -> float:
        rest = (
            it["per_case_s"] * (1 - it["python_share"]) for it in self.answered.values()
        )
        return float(min(rest) / self.ours["per_case_s"])

    @property
    def is_heavy(self) -> bool:
        return bool(self.ours["best_known_multiply_adds"] >= HEAVY_MULTIPLY_ADDS)


def contests(results: Results) -> list[Contest]:
    """The questions that bp and at least one peer answered, bp's weakest first."""
    found = {name(it): Contest(it, {}, {}) for it in results["engine"]}
    for record in results["peers"]:
        if contest := found.get(name(record)):
            side = contest.failed if "error" in record else contest.answered
            side[record["peer"]] = record
    return sorted((it for it in found.values() if it.answered), key=lambda it: it.gain)


def decision(results: Results) -> dict[str, float]:
    return {it["way"]: it["per_case_s"] for it in results["decision"]}


def grouped(records: Iterable[Record], key: str) -> dict[Any, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[record[key]].append(record)
    return dict(sorted(groups.items()))


def mean(records: Iterable[Record], key: str) -> float:
    return geometric_mean(it[key] for it in records)


def exponent(records: list[Record], key: str) -> float:
    """The power of the size that fits the times best: 1 is linear."""
    sizes, seconds = ([math.log(it[k]) for it in records] for k in ("size", key))
    return linear_regression(sizes, seconds).slope
