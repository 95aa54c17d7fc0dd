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


def test_an_estimate_stops_at_ctrl_c(monkeypatch):
    # Each two causes have an effect in common, so no exact answer keeps within the limit.
    clique = bp_lang.parse(
        """program Clique
        variables { X[14], E[14][14] : bool }
        decomposition { for i in 0..14 { P(X[i]) for j in 0..i { P(E[i][j] | X[i] X[j]) } for j in i..14 { P(E[i][j]) } } }
        forms { for i in 0..14 {
            P(X[i]) = uniform
            for j in 0..i { P(E[i][j] | X[i] X[j]) = chance(if X[i] == X[j] then 0.6 else 0.4) }
            for j in i..14 { P(E[i][j]) = uniform }
        } }""",
        memory_limit=20_000,
        work_limit=1000,
    )
    known = {name: True for name in clique.variables if name.startswith("E")}
    monkeypatch.setattr(sys, "stderr", Terminal("bp ["))
    with pytest.raises(KeyboardInterrupt):
        clique.marginals(known, approximate=True, seconds=60)
