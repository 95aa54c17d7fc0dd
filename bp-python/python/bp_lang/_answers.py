"""What is found for one case."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _html, _native
from ._variable import Variable, label_of

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

    #: A row of numbers, or the command's JSON.
    Found: TypeAlias = NDArray[float64] | str

#: The keys of the command's JSON that say how far an estimate can be trusted.
_ESTIMATE_KEYS = (
    "standard_errors",
    "mean_standard_errors",
    "particles",
    "effective_particles",
    "log10_evidence_standard_error",
    "log10_evidence_bounds",
    "log10_evidence_likely_above",
    "log10_p_bounds",
    "proved_best",
)


class Normal(NamedTuple):
    """The mean and the standard deviation of a real."""

    mean: float
    sd: float


class _Result:
    #: False for an estimate, and for a filter that matches moments.
    exact: bool = True
    _record: Mapping[str, Any] = {}

    @property
    def estimate(self) -> dict[str, Any]:
        """The bounds and standard errors, under the keys of `bp ask --approximate --format json`."""
        return {key: self._record[key] for key in _ESTIMATE_KEYS if key in self._record}

    def _read(self, text: str) -> Mapping[str, Any]:
        self._record = dict(json.loads(text))
        self.exact = self._record.get("exact", True)
        return self._record

    def _shown(self, content: object) -> str:
        return (
            f"{type(self).__name__}({content!r}{'' if self.exact else ', exact=False'})"
        )


class Answer(_Result):
    """The distribution of the searched variables. `answer["true"]` is one probability."""

    #: The probability of each outcome of the discrete variables, with the last variable fastest.
    p: NDArray[float64]

    def __init__(self, searched: tuple[Variable, ...], found: Found) -> None:
        self._searched = searched
        self.p = (
            _array(self._read(found).get("p", [1.0]))
            if isinstance(found, str)
            else found
        )

    @property
    def searched(self) -> list[str]:
        return [variable.name for variable in self._searched]

    @property
    def values(self) -> list[list[str]]:
        """The labels of each discrete variable."""
        return [list(variable.labels) for variable in self._discrete()]

    @property
    def best(self) -> dict[str, str]:
        """The most probable outcome."""
        best = _native.first_best(self.p.tolist())
        labels = next(itertools.islice(self._outcomes(), best, None))
        return {
            variable.name: label
            for variable, label in zip(self._discrete(), labels, strict=True)
        }

    @property
    def mean(self) -> NDArray[float64]:
        """The mean of each real."""
        return _array(self._record.get("mean", []))

    @property
    def covariance(self) -> NDArray[float64]:
        return _array(self._record.get("covariance", [])).reshape(
            len(self.mean), len(self.mean)
        )

    def __getitem__(self, values: object) -> float:
        """The probability of a value, or of a tuple with one for each discrete variable."""
        labels = tuple(map(label_of, values if isinstance(values, tuple) else [values]))
        variables = self._discrete()
        if len(labels) != len(variables):
            raise KeyError(
                f"give one value for each of {[it.name for it in variables]}"
            )
        position = 0
        for variable, label in zip(variables, labels, strict=True):
            if label not in variable.labels:
                raise KeyError(f"{variable.name!r} has no value {label!r}")
            position = position * len(variable.labels) + variable.labels.index(label)
        return float(self.p[position])

    # Otherwise Python would iterate by asking for the values 0, 1, 2 and so on.
    __iter__ = None

    def __repr__(self) -> str:
        shown = {
            labels[0] if len(labels) == 1 else labels: round(p, 6)
            for labels, p in self._likeliest()
        }
        return self._shown(shown | self._normals())

    def _repr_html_(self) -> str:
        names = [variable.name for variable in self._discrete()]
        return _html.answer(
            names, self._likeliest(), len(self.p), self._normals(), self.exact
        )

    def _discrete(self) -> list[Variable]:
        return [variable for variable in self._searched if variable.kind != "real"]

    def _outcomes(self) -> Iterator[tuple[str, ...]]:
        return itertools.product(*self.values)

    def _likeliest(self) -> list[tuple[tuple[str, ...], float]]:
        return (
            _html.heaviest(zip(self._outcomes(), self.p.tolist(), strict=True))
            if self._discrete()
            else []
        )

    def _normals(self) -> dict[str, Normal]:
        names = [
            variable.name for variable in self._searched if variable.kind == "real"
        ]
        moments = zip(
            names, self.mean.tolist(), self.covariance.diagonal().tolist(), strict=True
        )
        return {
            name: Normal(mean, math.sqrt(variance)) for name, mean, variance in moments
        }


class MarginalLayout:
    """Where each variable's numbers stand in a row of marginals, and their keys."""

    def __init__(self, searched: tuple[Variable, ...]) -> None:
        self.places: dict[str, tuple[slice, tuple[str, ...]]] = {}
        self.reals = {variable.name for variable in searched if variable.kind == "real"}
        start = 0
        for variable in sorted(searched, key=lambda it: it.kind == "real"):
            keys = variable.labels or Normal._fields
            self.places[variable.name] = (slice(start, start + len(keys)), keys)
            start += len(keys)


class Marginals(_Result, Mapping[str, dict[str, float]]):
    """For each variable, the probability of each label. A real has the keys `mean` and `sd`."""

    #: The decimal logarithm of the probability of the evidence.
    log10_evidence: float

    def __init__(self, layout: MarginalLayout, found: Found) -> None:
        self._places = layout.places
        self._reals = layout.reals
        if isinstance(found, str):
            record = self._read(found)
            self._row = [
                record["marginals"][name][key]
                for name, (_, keys) in self._places.items()
                for key in keys
            ]
            self.log10_evidence = record["log10_evidence"]
        else:
            self._row = found.tolist()
            self.log10_evidence = self._row[-1]

    def __getitem__(self, variable: str) -> dict[str, float]:
        place, keys = self._places[variable]
        return dict(zip(keys, self._row[place]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return self._shown(
            {
                name: {key: round(p, 6) for key, p in own.items()}
                for name, own in self.items()
            }
        )

    def _repr_html_(self) -> str:
        def picture(name: str) -> str:
            if name in self._reals:
                return _html.answer([], [], 0, {name: Normal(**self[name])}, True)
            outcomes = _html.heaviest(((label,), p) for label, p in self[name].items())
            return _html.answer([name], outcomes, len(self[name]), {}, True)

        return _html.gallery(map(picture, self), len(self), self.exact)


class Best(_Result):
    """The most probable joint value."""

    def __init__(self, found: str) -> None:
        record = self._read(found)
        #: The label of each discrete variable, and the value of each real.
        self.values: dict[str, Any] = record["best"]
        self.p: float = record["p"]
        #: This holds where `p` is too small for a float.
        self.log10_p: float = (
            record["log10_p"] if "log10_p" in record else math.log10(self.p)
        )

    def __repr__(self) -> str:
        return self._shown(self.values)


@dataclass(frozen=True)
class Advice:
    """The expected utility of each option of a decision, and the best option."""

    decision: str
    utility: dict[str, float]
    best: str


def read_advice(text: str) -> Advice:
    record = json.loads(text)
    [decision] = record["searched"]
    return Advice(
        decision,
        dict(zip(record["values"][0], record["utility"], strict=True)),
        record["best"][decision],
    )


def _array(numbers: list[Any]) -> NDArray[float64]:
    # The `bp` command imports this package too, and should not wait for numpy.
    import numpy

    return numpy.array(numbers, dtype=float)
