"""`bp ask --cases` on one core and on two, from the start of the process to its end."""

import csv
import io
import itertools
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from . import cargo, questions, timing
from .results import Record
from .settings import SCRATCH, write_if_changed

# A network, a question on it, and the rows of its file.
FILES = [("alarm", 0, 1_000_000), ("barley", 1, 30_000)]
ROUNDS = 25


def on_two_cores() -> Iterator[Record]:
    first, second, *_ = sorted(os.sched_getaffinity(0))
    for network, index, rows in FILES:
        question = questions.shared(network)[index]
        command: list[str | Path] = [cargo.binaries()["bp"], "ask"]
        command += [questions.network_path(network)]
        command += [question.text, "--cases", _file(question, rows), "--format", "csv"]
        _check(subprocess.check_output(command, text=True), question, rows)
        ways = [[[first]], [[first, second]], [[first], [second]]]
        rounds = [[_seconds(command, way) for way in ways] for _ in range(ROUNDS)]
        one, two, apart = map(min, zip(*rounds, strict=True))
        what = f"`--cases` on {network} {index}"
        yield {"what": what, "one": one, "two": two, "apart": apart, "cases": rows}


def _file(question: questions.Question, rows: int) -> Path:
    text = io.StringIO()
    writer = csv.DictWriter(text, question.known, lineterminator="\n")
    writer.writeheader()
    writer.writerows(itertools.islice(itertools.cycle(question.cases), rows))
    return write_if_changed(SCRATCH / f"cases/{question.network}.csv", text.getvalue())


def _check(output: str, question: questions.Question, rows: int) -> None:
    assert question.expected
    expected = list(itertools.islice(itertools.cycle(question.expected), rows))
    lines = itertools.islice(csv.reader(io.StringIO(output)), 1, None)
    answers = [[float(it) for it in line[1:-1]] for line in lines]
    timing.check_answers("bp", answers, expected)


def _seconds(command: list[str | Path], core_sets: list[list[int]]) -> float:
    """Runs `command` on each set of cores, all at once."""
    pins = [["taskset", "--cpu-list", ",".join(map(str, it))] for it in core_sets]
    start = time.monotonic()
    running = [
        subprocess.Popen([*it, *command], stdout=subprocess.DEVNULL) for it in pins
    ]
    for process in running:
        if process.wait() != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
    return time.monotonic() - start
