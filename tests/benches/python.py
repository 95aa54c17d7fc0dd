"""Times the installed `bp_lang` against Rust and pyAgrum: python tests/benches/python.py ../shared"""

import gzip
import itertools
import math
import random
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bp_lang
import numpy
import pyagrum
import pyarrow
from speed import cargo

ROWS = 1_000_000
CASES = 200
#: The first is one lookup in a stored table, and the last knows all that a monitor shows.
QUESTIONS = [
    ("HYPOVOLEMIA", "CVP PCWP BP"),
    ("LVFAILURE", "HISTORY CVP PCWP HRBP HREKG HRSAT BP CO"),
    (
        "INTUBATION",
        "HISTORY CVP PCWP HRBP HREKG HRSAT BP CO EXPCO2 MINVOL FIO2 SAO2 PAP PRESS MINVOLSET TPR",
    ),
]
NETWORKS = [
    "asia",
    "insurance",
    "alarm",
    "hailfinder",
    "hepar2",
    "win95pts",
    "andes",
    "pathfinder",
]


def fastest(call: Callable[[], object], rounds: int = 15) -> float:
    call()
    return min(timeit.repeat(call, number=1, repeat=rounds))


def time_questions(path: Path) -> None:
    alarm = bp_lang.load(path)
    sample = alarm.sample(ROWS, seed=1)
    for searched, known in QUESTIONS:
        question = f"P({searched} | {known})"
        frame = sample[known.split()]
        cases = frame[:CASES].to_dict("records")
        call = fastest(lambda: [alarm.ask(question, case).p for case in cases]) / CASES  # noqa: B023
        print(f"{len(cases[0])} known: one call {call * 1e6:.2f} µs")

        indices = path.with_suffix(".u32")
        numpy.column_stack([frame[name].cat.codes for name in frame]).astype(
            numpy.uint32
        ).tofile(indices)
        bench = ["cargo", "bench", "--quiet", *cargo.PACKAGES, "--bench", "batch", "--"]
        rust, warm, total = map(
            float, cargo.output(*bench, path, question, indices, str(ROWS)).split()
        )
        print(
            f"  Rust's batch {rust * 1e3:.1f} ms, or {warm * 1e3:.1f} into used memory"
        )
        table = pyarrow.table(frame)
        frames = {
            "pandas": frame,
            "pyarrow": table,
            "polars": alarm.sample(ROWS, seed=1, library="polars")[known.split()],
            "pandas, text": frame.astype(str),
        }
        for name, rows in frames.items():
            assert math.isclose(
                pyarrow.table(alarm.ask(question, rows)).column(0).to_numpy().sum(),
                total,
            )
            one, every = (
                fastest(partial(alarm.ask, question, rows, **how)) / rust
                for how in ({"threads": 1}, {})
            )
            print(f"  {name}: {one:.2f} times that on one thread, {every:.2f} on all")


def time_marginals(path: Path) -> float:
    """How many times as long pyAgrum takes to give Python every marginal, as the values of a fifth of the variables change."""
    program = bp_lang.load(path)
    names = list(program.variables)
    observed = random.Random(1).sample(names, math.ceil(len(names) / 5))
    cases = program.sample(CASES // 4, seed=1)[observed].astype(str).to_dict("records")
    network = pyagrum.loadBN(str(path))

    def ours() -> list[Any]:
        return [dict(program.marginals(case)) for case in cases]

    def theirs(engine: Any) -> list[Any]:
        found = []
        for case in cases:
            engine.updateEvidence(case)
            engine.makeInference()
            found.append({name: engine.posterior(name).toarray() for name in names})
        return found

    engines = [
        kind(network)
        for kind in (pyagrum.LazyPropagation, pyagrum.ShaferShenoyInference)
    ]
    for engine in engines:
        engine.setNumberOfThreads(1)
    for (own, other), name in itertools.product(
        zip(ours(), theirs(engines[0]), strict=True), names
    ):
        assert numpy.allclose(list(own[name].values()), other[name], atol=1e-5)
    bp, peer = (
        fastest(ours, 5),
        min(fastest(partial(theirs, engine), 2) for engine in engines),
    )
    print(
        f"{path.stem}: all marginals {bp / len(cases) * 1e6:.1f} µs, pyAgrum {peer / len(cases) * 1e6:.0f} µs: {peer / bp:.1f} times"
    )
    return peer / bp


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.bif") for name in NETWORKS}
        for name, path in paths.items():
            path.write_bytes(
                gzip.decompress(
                    Path(sys.argv[1], "networks", f"{name}.bif.gz").read_bytes()
                )
            )
        time_questions(paths["alarm"])
        print(
            f"geometric mean: {statistics.geometric_mean(map(time_marginals, paths.values())):.1f} times"
        )


if __name__ == "__main__":
    main()
