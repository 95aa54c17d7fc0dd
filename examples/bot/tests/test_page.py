"""`bot play` in headless Chromium, and its files through the real `bp`."""

import csv
import http.client
import json
import re
import time

import pytest
from conftest import run
from playwright.sync_api import expect


def rows(path):
    if not path.exists():
        return []
    with path.open() as file:
        return list(csv.DictReader(file))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_bp_learns_the_same(lesson, prior):
    """The personality beside a lesson is what `bp learn` writes."""
    learned = lesson.with_name("by-bp.bp")
    ran = run("bp", "learn", lesson.with_name(prior), lesson, "-o", learned)
    assert ran.returncode == 0, ran.stderr
    assert learned.read_text() == lesson.with_suffix(".bp").read_text()
    assert run("bp", "fmt", "--check", learned).returncode == 0


def assert_in_sight(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)


def test_watching_shows_the_decision_and_follows_the_file(game, page):
    expect(page.locator("#senses .value")).to_have_count(8)
    expect(page.locator("#why")).to_contain_text("effect on its odds")
    assert_in_sight(page, "#arena", "#states", "#senses")
    expect(page.locator("#H")).to_have_text(re.compile("Low|Medium|High"))

    game.save("P(S_next | S) = dirac(DetectDanger)")
    expect(page.locator("#DetectDanger .p")).to_have_text("100.0%")
    expect(page.locator("#DetectDanger")).to_have_attribute("aria-pressed", "true")

    game.save('P(S_next | S) = dirac("<b>Flee</b>")')
    expect(page.locator("#mistake")).to_contain_text("mine.bp:2:")
    expect(page.locator("#mistake")).to_contain_text("<b>Flee</b>")
    expect(page.locator("#DetectDanger .p")).to_have_text("100.0%")

    game.save("P(S_next | S) = dirac(Flee)")
    expect(page.locator("#Flee .p")).to_have_text("100.0%")
    expect(page.locator("#mistake")).to_be_hidden()

    page.select_option("#bots", "uniform")
    expect(page.locator("#states .p")).to_have_text(["16.7%"] * 6)


def test_selections_teach_a_bot_that_plays_at_once(game, page):
    lesson = game.folder / "lessons/selection-1.csv"
    page.get_by_text("Teach by selecting").press("Enter")
    expect(page.locator("#banner")).to_have_text("Choose a behaviour to begin")
    expect(page.locator("#gaps")).to_contain_text("Not yet covered: Attack, ")
    expect(page.locator("#origin")).to_have_text("starting from mine.bp")
    assert_in_sight(page, "#arena", "#states", "#senses", "#lesson")
    page.keyboard.press("6")
    wait_until(lambda: "DetectDanger" in {row["S_next"] for row in rows(lesson)})
    page.locator("#Flee").press("Enter")
    wait_until(lambda: "Flee" in {row["S_next"] for row in rows(lesson)})
    page.get_by_text("Teach by selecting").press("Enter")

    expect(page.locator("#scores .own")).to_contain_text("selection-1.bp")
    assert_bp_learns_the_same(lesson, "selection-1-prior.bp")
    diff = run(
        "bp", "diff", "selection-1-prior.bp", "selection-1.bp", cwd=lesson.parent
    )
    assert page.locator("#change pre").text_content() == diff.stdout


def test_one_window_has_the_controls_and_a_reload_keeps_the_pace(game, open_page):
    page = open_page()
    page.get_by_text("Teach by selecting").click()
    page.locator("#Flee").click()
    page.select_option("#pace", "0.25")
    page.locator("#pause").click()
    expect(page.locator("#banner")).to_have_text("Paused")
    page.reload()
    expect(page.locator("#pause")).to_be_enabled()
    expect(page.locator("#banner")).to_have_text("Paused")
    expect(page.locator("#pace")).to_have_value("0.25")

    # On a busy machine the first window may fall silent, and so lose the controls.
    windows = [page, open_page()]
    notices = [window.locator("#watching") for window in windows]
    wait_until(lambda: sum(notice.is_visible() for notice in notices) == 1)
    watcher, holder = windows if notices[0].is_visible() else windows[::-1]
    expect(watcher.locator("#discard")).to_be_disabled()
    watcher.get_by_text("Take the controls").click()
    expect(holder.locator("#watching")).to_be_visible()
    holder.close()
    watcher.locator("#discard").click()
    expect(watcher.locator("body")).to_have_class("watch")
    assert list((game.folder / "lessons").iterdir()) == []


def test_play_survives_a_closed_tab_and_ctrl_c(game, page):
    lessons = game.folder / "lessons"
    recording = lessons / "play-1.csv"
    page.get_by_text("Teach by playing").click()
    expect(page.locator("#lesson")).to_be_visible()
    # Every start has room on one side or the other.
    page.keyboard.down("d")
    wait_until(lambda: len(rows(recording)) > 5)
    page.keyboard.up("d")
    page.keyboard.down("ArrowLeft")
    wait_until(lambda: any(row["Speed"] == "300" for row in rows(recording)))
    for x in (30, 340):
        page.mouse.move(x, 180)
        page.mouse.down()
        seen = len(rows(recording))
        wait_until(lambda seen=seen: len(rows(recording)) > seen + 3)
        page.mouse.up()
    wait_until(lambda: any(row["Firing"] == "true" for row in rows(recording)))
    assert any(int(row["Turn"]) > 100 for row in rows(recording))

    page.close()
    wait_until((lessons / "play-1-bayesian.bp").exists)
    (lessons / "play-1-bayesian.bp").unlink()
    assert game.interrupt() == 0
    for recogniser in ("heuristic", "bayesian"):
        lesson = lessons / f"play-1-{recogniser}.csv"
        assert len(rows(lesson)) == len(rows(recording))
        assert_bp_learns_the_same(lesson, "play-1-prior.bp")


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, '{"mode": "select"}', 200),
        ({"Host": "example.test"}, '{"mode": "select"}', 403),
        ({"Origin": "http://example.test"}, '{"mode": "select"}', 403),
        ({"Origin": "null"}, '{"mode": "select"}', 403),
        ({}, '{"select": "Dance"}', 400),
        ({}, " " * 2000 + '{"mode": "select"}', 413),
    ],
    ids=["own", "host", "origin", "null", "bad", "long"],
)
def test_only_its_own_page_is_obeyed(game, headers, body, status):
    def post(path, body, headers):
        connection = http.client.HTTPConnection(game.url.split("/")[2])
        connection.request("POST", path, body, headers)
        return connection.getresponse()

    assert post("/order", body, headers).status == status
    mode = json.load(post("/frame", "{}", {}))["mode"]
    assert mode == ("select" if status == 200 else "watch")
