"""A long call lets other threads run, shows its progress, and obeys Ctrl-C."""

import io
import signal
import sys
import threading

import bp_lang
import pyarrow
import pytest

COIN = bp_lang.parse("""program Coin
    variables { Side : { Heads, Tails } } decomposition { P(Side) } forms { P(Side) = learned }""")


@pytest.fixture(autouse=True)
def obey_ctrl_c():
    """A shell starts a job in the background with Ctrl-C ignored, and these calls never end by themselves."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


class Terminal(io.StringIO):
    """Presses Ctrl-C, from another thread, once it has shown this text."""

    def __init__(self, awaited):
        super().__init__()
        self.awaited = awaited

    def isatty(self):
        return True

    def write(self, text):
        if self.awaited and self.awaited in text:
            self.awaited = None
            threading.Thread(target=signal.raise_signal, args=[signal.SIGINT]).start()
        return super().write(text)


def test_an_endless_stream_is_counted_until_ctrl_c(monkeypatch):
    batch = pyarrow.record_batch({"Side": ["Heads"] * 1000})
    is_released = threading.Event()

    # This Python runs on the call's own thread, and so only if the caller has let go of the interpreter.
    def batches():
        try:
            while True:
                yield batch
        finally:
            is_released.set()

    monkeypatch.setattr(sys, "stderr", Terminal("k rows"))
    with pytest.raises(KeyboardInterrupt):
        COIN.learn(pyarrow.RecordBatchReader.from_batches(batch.schema, batches()))
    assert is_released.wait(60)


def test_em_shows_its_iterations_until_ctrl_c(burglary, monkeypatch):
    rows = pyarrow.table({"John": [True, False]})
    monkeypatch.setattr(sys, "stderr", Terminal("log-likelihood"))
    with pytest.raises(KeyboardInterrupt):
        burglary.learn(rows, all=True, restarts=10**9)
