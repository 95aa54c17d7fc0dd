"""Loading, checking, writing and pickling."""

import ast
import inspect
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import bp_lang
import pandas
import pytest
from conftest import MODELS
from pytest import approx

COIN = """program Coin  // Heads is the side with the king.
    variables { Side : { Heads, Tails } }
    decomposition { P(Side) }
    forms { P(Side) = learned(prior = 0) }
    questions { toss = P(Side) }"""
TOSSES = pandas.DataFrame({"Side": ["Heads", "Heads", "Tails", "Heads"]})


def test_a_mistake_has_its_place(tmp_path):
    path = tmp_path / "coin.bp"
    path.write_text(COIN.replace("P(Side) }", "P(Sid) }", 1))
    with pytest.raises(bp_lang.Error) as caught:
        bp_lang.load(path)
    found = next(it for it in caught.value.diagnostics if "`Sid`" in it.message)
    assert (found.severity, found.file, found.line, found.column) == (
        "error",
        str(path),
        3,
        23,
    )
    assert str(found) in str(caught.value)
    assert found in bp_lang.check(path)
    assert (
        pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics
    )


def test_check_proves_expectations():
    program = bp_lang.parse(
        COIN + " expect { loaded = toss gives P(Side == Heads) > 0.6 }"
    )
    assert [it.code for it in program.check()] == ["unmet-expectation"]
    assert program.learn(TOSSES).check() == ()


def test_a_program_describes_itself(burglary):
    assert burglary.questions == ["burgled", "partial", "unsure"]
    assert burglary.variables["John"].labels == ("false", "true")
    assert ("Alarm", "Mary") in burglary.arcs and len(burglary.arcs) == 4


def test_constants_and_limits_last_through_a_pickle(model):
    watch = pickle.loads(pickle.dumps(model("watch", constants={"post": [1, 8]})))
    assert [name for name in watch.variables if name.startswith("Saw")] == [
        "Saw[0]",
        "Saw[1]",
    ]
    with pytest.raises(bp_lang.Error, match="too-costly"):
        pickle.loads(pickle.dumps(model("sonar", work_limit=1))).marginals({"Left": 1})


def test_a_saved_program_keeps_the_constants_that_were_set(tmp_path):
    text = "program Die const sides = 6 variables { Roll : 1..=sides } decomposition { P(Roll) } forms { P(Roll) = uniform }"
    (tmp_path / "die.bp").write_text(text)
    (tmp_path / "other.bp").write_text('program Other extends "die.bp"')
    for name in ("die.bp", "other.bp"):
        bp_lang.load(tmp_path / name, constants={"sides": 4}).save(
            tmp_path / "saved.bp"
        )
        assert bp_lang.load(tmp_path / "saved.bp").ask("P(Roll)").p == approx(
            [0.25] * 4
        )


def test_a_pickle_needs_none_of_the_files(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/coin.bp").write_text(COIN)
    (tmp_path / "models/bent.bp").write_text('program Bent extends "coin.bp"')
    stored = pickle.dumps(bp_lang.load(tmp_path / "models/bent.bp").learn(TOSSES))
    shutil.rmtree(tmp_path / "models")
    assert pickle.loads(stored).learn(TOSSES[2:3]).ask("toss").p == approx([0.6, 0.4])


def test_pickles_of_version_1_open():
    coin, rain = pickle.loads(
        (Path(__file__).parent / "program_and_filter_v1.pickle").read_bytes()
    )
    assert coin.ask("toss").p == approx([0.75, 0.25]) and coin.learned.rows == 4
    assert rain.step({"Umbrella": True})[True] == approx(0.883, abs=1e-3)
    with pytest.raises(ValueError, match="later bp_lang"):
        coin.__setstate__(coin.__getstate__() | {"version": 99})


def test_save_keeps_the_text_and_its_neighbours(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "coin.bp").write_text(COIN)
    bent = bp_lang.parse(
        'program Bent extends "coin.bp" // Found in the street.',
        name=tmp_path / "bent.bp",
    ).learn(TOSSES)
    bent.save(tmp_path / "elsewhere/bent.bp")
    loaded = bp_lang.load(tmp_path / "elsewhere/bent.bp")
    assert "street" in loaded.text and loaded.ask("toss").p == approx([0.75, 0.25])
    for write in (bent.save, bent.convert):
        with pytest.raises(ValueError, match="needs"):
            write(tmp_path / "coin.bp")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        bent.save(tmp_path / "nowhere/bent.bp")
    assert (tmp_path / "coin.bp").read_text() == COIN


@pytest.mark.parametrize("name", ["b.bif", "b.xdsl.gz"])
def test_a_converted_network_answers_and_learns(burglary, posterior, tmp_path, name):
    with pytest.warns(bp_lang.Note):
        burglary.convert(tmp_path / name)
    network = bp_lang.load(tmp_path / name)
    assert network.marginals({"John": True})["Alarm"]["true"] == approx(
        posterior("Alarm", John=True)
    )
    network.save(tmp_path / "b.bp")
    assert bp_lang.load(tmp_path / "b.bp").arcs == network.arcs
    with pytest.warns(bp_lang.Note, match="no data"):
        taught = network.learn(
            pandas.DataFrame({name: [True] for name in network.variables}), all=True
        )
    assert pickle.loads(pickle.dumps(taught)).ask("P(Burglary)")[True] == approx(2 / 3)


@pytest.mark.parametrize("lang", ["rust", "c", "csharp", "js"])
def test_emit_is_that_of_the_command(burglary, command, lang):
    assert burglary.emit(lang, monitor=True) == command(
        "emit", MODELS / "burglary.bp", "--lang", lang, "--monitor"
    )


def test_importing_needs_no_other_library(command, monkeypatch, tmp_path):
    for library in ("numpy", "pandas", "pyarrow", "tqdm"):
        (tmp_path / f"{library}.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert command("--version") == f"bp {bp_lang.__version__}\n"


def test_the_stubs_match_the_compiled_module():
    from bp_lang import _native

    stubs = ast.parse(Path(_native.__file__).with_name("_native.pyi").read_text())

    def compare(owner, body):
        declared = {
            it.name: it for it in body if isinstance(it, ast.FunctionDef | ast.ClassDef)
        }
        assert declared.keys() - {"__new__"} == {
            name for name in vars(owner) if name[0] != "_" and name != "VERSION"
        }
        for name, stub in declared.items():
            if isinstance(stub, ast.ClassDef):
                compare(getattr(owner, name), stub.body)
            elif name != "__new__":
                assert [it.arg for it in stub.args.args] == list(
                    inspect.signature(getattr(owner, name)).parameters
                )

    compare(_native, stubs.body)


def test_the_installed_language_server_starts_its_planner(tmp_path):
    """Only the planner proves expectations, and it is a second process of the same command."""
    text = COIN + " expect { loaded = toss gives P(Side == Heads) > 0.6 }"
    document = {
        "uri": (tmp_path / "coin.bp").as_uri(),
        "languageId": "bp",
        "version": 1,
        "text": text,
    }
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
    ]
    line = [sys.executable, "-m", "bp_lang", "lsp"]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        for body in (
            json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages
        ):
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        watchdog = threading.Timer(120, server.kill)
        watchdog.start()
        heard = b""
        while b"unmet-expectation" not in heard and (more := server.stdout.read1()):
            heard += more
        watchdog.cancel()
    assert b"unmet-expectation" in heard
