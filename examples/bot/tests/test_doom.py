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


def test_the_imitator_gathers_from_a_trace_of_doom(tmp_path):
    doom = ["--doom", "--python", sys.executable]
    game = ["--games", "1", "--seconds", "30", "--format", "json"]
    for command in [
        ["bot", "trace", *doom, "--seconds", "60", "-o", "doom.csv"],
        ["imitation", "learn", "doom.csv", "-o", "doom.json"],
        ["bot", "gather", "doom.json", *doom, *game],
    ]:
        ran = run(*command, cwd=tmp_path)
        assert ran.returncode == 0, ran.stderr
    assert len((tmp_path / "doom.csv").read_text().splitlines()) == 601
    for bot in json.loads(ran.stdout)["bots"]:
        assert bot["pickups"]["mean"] >= 3, bot


def test_an_old_vizdoom_is_refused(tmp_path, monkeypatch):
    (tmp_path / "vizdoom.py").write_text('__version__ = "1.2.4"')
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    ran = run("bot", "doom", "aggressive", "--python", sys.executable, cwd=tmp_path)
    assert ran.returncode == 1
    assert "has ViZDoom 1.2.4, and the bot needs 1.3" in ran.stderr
