"""bp against Compiled Knowledge's bare circuits: compiled by LLVM, and called from a loop in C.

A circuit is given its inputs ready, and leaves its results unnormalised. bp does neither.
"""

import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from . import native, peers, questions, timing, workers
from .isolated import isolated, time_limit
from .questions import Question, peers_module
from .results import Record
from .settings import Settings

NETWORKS = ["alarm", "hepar2", "insurance", "water"]
SECONDS = 1.0
# No circuit may be left out, so this is only against a hang.
TIMEOUT_S = 600


def shared_questions(settings: Settings) -> Iterator[Record]:
    return _compare_all("shared", questions.shared, settings)


def other_questions(settings: Settings) -> Iterator[Record]:
    return _compare_all(
        "other", partial(questions.further, seed=settings.seed), settings
    )


def _compare_all(
    kind: str, questions_on: Callable[[str], list[Question]], settings: Settings
) -> Iterator[Record]:
    peers.require("compiled-knowledge")
    native.library()
    for network in settings.among(NETWORKS):
        name, asked = f"{network}-{kind}", questions_on(network)
        model = workers.model_with(name, asked)
        binary = workers.generate(name, model)
        for question in asked:
            record = isolated(partial(_compare, question, model, binary), TIMEOUT_S)
            if "error" in record:
                sys.exit(f"{network} {question.text}: {record['error']}")
            yield question.key | record


def _compare(question: Question, model: Path, binary: Path) -> Record:
    with time_limit(TIMEOUT_S):
        circuit = _circuit(question)
    name, cases = f"q{question.index}", question.positions()
    with (
        workers.generated(binary, name, cases) as generated,
        workers.run_time(model, name, cases) as (run_time, costs),
    ):
        ways = {"circuit_s": circuit, "generated_s": generated, "run_time_s": run_time}
        seconds = timing.measure(ways, question.expected or circuit.answers, SECONDS)
    return {"known": len(question.known), "cases": len(cases)} | seconds | costs


def _circuit(question: Question) -> timing.Way:
    script, network = (
        peers_module("time_peers"),
        questions.read_network(question.network),
    )
    script.CK_LLVM_OPERATIONS = math.inf
    program, inputs = script.ck_program(network, question.searched, question.known)
    one_hot = [
        [value == case[v] for v in inputs for value in network.values[v]]
        for case in question.cases
    ]
    rows = np.array(one_hot, dtype=np.float64)
    answers = []
    for row in rows:
        program.vars[: len(row)] = row
        joint = program.compute()
        answers.append(joint / joint.sum())
    return timing.Way(answers, native.circuit_loop(program.raw_program, rows))
