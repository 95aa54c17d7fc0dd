import doctest
import itertools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import bp_lang
import pytest

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "examples" / "models"


@pytest.fixture(scope="session")
def model():
    return lambda name, **loading: bp_lang.load(MODELS / f"{name}.bp", **loading)


@pytest.fixture(scope="session")
def burglary(model):
    return model("burglary")


@pytest.fixture(scope="session")
def posterior():
    """P(variable = true | known) in the burglary network, by enumeration of Russell and Norvig's tables."""

    def chance(p, is_so):
        return p if is_so else 1 - p

    joint = []
    for b, e, a, j, m in itertools.product([False, True], repeat=5):
        p = (
            chance(0.001, b)
            * chance(0.002, e)
            * chance([[0.001, 0.29], [0.94, 0.95]][b][e], a)
        )
        p *= chance([0.05, 0.9][a], j) * chance([0.01, 0.7][a], m)
        joint.append(
            ({"Burglary": b, "Earthquake": e, "Alarm": a, "John": j, "Mary": m}, p)
        )

    def total(known):
        return sum(
            p
            for row, p in joint
            if all(it in (None, row[name]) for name, it in known.items())
        )

    return lambda variable, **known: total(known | {variable: True}) / total(known)


@pytest.fixture
def command(tmp_path):
    """Runs `bp` in the test's folder, and gives its output."""

    def run(*arguments):
        line = [sys.executable, "-m", "bp_lang", *map(str, arguments)]
        return subprocess.run(
            line, cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    return run


def run_examples(page, names):
    """Runs the `pycon` blocks of a page of the manual in the current folder, after writing those that name a file."""
    text = (ROOT / "docs" / page).read_text()
    shutil.copytree(MODELS, "examples/models")
    examples = ""
    for info, block in re.findall(r"^```(.*)\n((?s:.*?))^```$", text, re.MULTILINE):
        for name in re.findall(r"file=(\S+)", info):
            Path(name).write_text(block)
        examples += block + "\n" if info == "pycon" else ""
    test = doctest.DocTestParser().get_doctest(examples, names, page, page, 0)
    failed, tried = doctest.DocTestRunner(
        optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    ).run(test)
    assert tried and not failed
