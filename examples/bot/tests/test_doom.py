"""A short game of ViZDoom."""

import json
import sys

from conftest import run


def test_the_bot_scores_against_dooms_bots(tmp_path):
    arguments = ["aggressive", "--seconds", "60", "--python", sys.executable]
    ran = run("bot", "doom", *arguments, "--format", "json", cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    [bot] = json.loads(ran.stdout)["bots"]
    assert bot["frags"]["mean"] > 0
    assert bot["best_opponent"]["mean"] > 0
    assert list(tmp_path.iterdir()) == []
