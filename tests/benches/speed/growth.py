"""How time grows with the size of made-up models, whose answers numpy works out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import timing, workers
from .results import Record
from .settings import SCRATCH, Settings, write_if_changed

Table = NDArray[np.float64]

SENSORS = [10, 100, 1_000, 10_000]
CHAINS = [1_000, 10_000, 100_000]
STATES, READINGS = 6, 3
CASES = 64
SECONDS = 1.0
COMPILES = 3


def sensors(settings: Settings) -> Iterator[Record]:
    """A bot with a table for each sensor, which is given readings that one state has caused."""
    for count in SENSORS:
        rng = np.random.default_rng(settings.seed)
        tables = rng.dirichlet([2.0] * READINGS, (count, STATES))
        terms = {"S": (STATES, "P(S)", "uniform")}
        terms |= {f"R{at}": _term(f"R{at}", "S", it) for at, it in enumerate(tables)}
        model = _model(f"sensors-{count}", terms, "S", list(terms)[1:])

        states = rng.integers(STATES, size=CASES)
        cases = [rng.multinomial(1, tables[:, it]).argmax(axis=1) for it in states]
        logs = np.array(
            [np.log(tables[range(count), :, it]).sum(axis=0) for it in cases]
        )
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        expected = weights / weights.sum(axis=1, keepdims=True)

        yield {"size": count} | _decide(model, [it.tolist() for it in cases], expected)


def _decide(model: Path, cases: list[list[int]], expected: Table) -> Record:
    binary = workers.generate(model.stem, model)
    with (
        workers.run_time(model, "q0", cases) as (run_time, costs),
        workers.generated(binary, "q0", cases) as generated,
    ):
        ways = {"run_time_s": run_time, "generated_s": generated}
        return timing.measure(ways, expected, SECONDS) | costs


def chains(settings: Settings) -> Iterator[Record]:
    """Reading, planning and first answering a question on the first link of a chain."""
    for size in CHAINS:
        for shape, sensed in (
            ("last link known", False),
            ("a sensor on each link", True),
        ):
            model, case, expected = _chain(
                size, sensed, np.random.default_rng(settings.seed)
            )
            runs = []
            for _ in range(COMPILES):
                with workers.run_time(model, "q0", [case]) as (way, costs):
                    timing.check({"bp": way}, [expected])
                runs.append(costs)
            yield {"size": size, "shape": shape} | min(
                runs, key=lambda it: it["setup_s"]
            )


def _chain(
    size: int, sensed: bool, rng: np.random.Generator
) -> tuple[Path, list[int], Table]:
    """The model of `size` variables, one case, and its answer."""
    links = size // 2 if sensed else size - 1
    terms, known, case = {"X0": (2, "P(X0)", "uniform")}, [], []
    steps, likelihoods = np.empty((links, 2, 2)), np.ones((links, 2))
    for at in range(links):
        # Links change so seldom that the far end still bears on the first.
        up, down = rng.uniform(0.5, 1.5, 2) / links
        steps[at] = [[1 - up, up], [down, 1 - down]]
        if at > 0:
            terms[f"X{at}"] = _term(f"X{at}", f"X{at - 1}", steps[at])
        if sensed or at == links - 1:
            table, reading = rng.dirichlet([20.0, 20.0], 2), int(rng.integers(2))
            terms[f"R{at}"] = _term(f"R{at}", f"X{at}", table)
            known.append(f"R{at}")
            case.append(reading)
            likelihoods[at] = table[:, reading]

    message = likelihoods[-1]
    for at in reversed(range(links - 1)):
        message = likelihoods[at] * (steps[at + 1] @ message)
        message /= message.sum()
    name = f"{'sensed-' * sensed}chain-{size}"
    return _model(name, terms, "X0", known), case, message


def _term(child: str, parent: str, table: Table) -> tuple[int, str, str]:
    """The child's size, its term, and the form."""
    size = table.shape[1]
    rows = [f"{parent} \\ {child} | {' '.join(map(str, range(size)))}"]
    rows += [
        f"{at} | {' '.join(map(repr, row))}" for at, row in enumerate(table.tolist())
    ]
    return size, f"P({child} | {parent})", "\n".join(["table {", *rows, "}"])


def _model(
    name: str, terms: dict[str, tuple[int, str, str]], searched: str, known: list[str]
) -> Path:
    blocks = {
        "variables": [f"{v} : 0..={size - 1}" for v, (size, _, _) in terms.items()],
        "decomposition": [term for _, term, _ in terms.values()],
        "forms": [f"{term} = {form}" for _, term, form in terms.values()],
        "questions": [f"q0 = P({searched} | {' '.join(known)})"],
    }
    lines = [
        line for title, body in blocks.items() for line in (f"{title} {{", *body, "}")
    ]
    return write_if_changed(
        SCRATCH / f"models/{name}.bp", "\n".join(["program Model", *lines])
    )
