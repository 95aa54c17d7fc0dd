"""Builds and calls `native.c`."""

import ctypes
import subprocess
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .settings import SCRATCH

SAMPLING_S = 0.04


@cache
def library() -> ctypes.CDLL:
    source, built = Path(__file__).with_suffix(".c"), SCRATCH / "native.so"
    SCRATCH.mkdir(parents=True, exist_ok=True)
    subprocess.check_call(["cc", "-O2", "-shared", "-fPIC", "-o", built, source, "-lm"])
    loaded = ctypes.CDLL(str(built))
    pointer, count = ctypes.c_void_p, ctypes.c_long
    cases, buffers = (pointer, count, count), (pointer, pointer)
    loaded.fastest_round.argtypes = [pointer, *cases, *buffers, count, count]
    loaded.stop_sampling.argtypes = [pointer]
    loaded.fastest_round.restype = loaded.stop_sampling.restype = ctypes.c_double
    return loaded


def circuit_loop(
    program: Any, rows: NDArray[np.float64]
) -> Callable[[int, int], float]:
    """A `Way.run` for a raw program of Compiled Knowledge, with the inputs of each case."""
    temporaries = np.zeros(program.number_of_tmps)
    results = np.zeros(program.number_of_results)

    def run(repeats: int, rounds: int) -> float:
        cases = (rows.ctypes.data, *rows.shape)
        buffers = (temporaries.ctypes.data, results.ctypes.data)
        return float(
            library().fastest_round(program.function, *cases, *buffers, repeats, rounds)
        )

    return run


def python_share(work: Callable[[], object]) -> float:
    """The share of the time of `work` that the processor spends in the interpreter's own code."""
    end = time.thread_time() + SAMPLING_S
    library().start_sampling()
    while time.thread_time() < end:
        work()
    return float(library().stop_sampling(ctypes.pythonapi.PyObject_Call))
