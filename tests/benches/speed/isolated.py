"""Runs a peer in a process of its own, since it may crash, or take any time or memory."""

import multiprocessing
import resource
import signal
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .results import Record

MEMORY_BYTES = 6 << 30


@contextmanager
def time_limit(cpu_seconds: float) -> Iterator[None]:
    """Ends a job of `isolated` that stays in here too long, even in native code."""
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)


def isolated(job: Callable[[], Record], timeout: float) -> Record:
    """The job's record, or one with an `error`. `timeout` is the job's `time_limit`."""

    def child() -> None:
        warnings.simplefilter("ignore")
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        try:
            writer.send(job())
        except Exception as failure:  # noqa: BLE001 (pyAgrum raises nothing finer)
            traceback.print_exc()
            writer.send({"error": type(failure).__name__})

    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=child)
    process.start()
    writer.close()
    try:
        return dict(reader.recv())
    except EOFError:
        process.join()
        if process.exitcode == -signal.SIGPROF:
            return {"error": f"set-up over {timeout:g} s"}
        return {"error": f"exit status {process.exitcode}"}
    finally:
        process.join()
