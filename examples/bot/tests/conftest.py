"""A running `bot play`, and a browser to look at it."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[3]
MODELS = ROOT / "examples/models"

expect.set_options(timeout=30_000)


def run(program, *arguments, cwd=None):
    command = [ROOT / "target/debug" / program, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


class Game:
    """`bot play mine.bp` in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copy(MODELS / "bot.bp", folder)
        self.save("")
        command = [ROOT / "target/debug/bot", "play", "mine.bp"]
        self.process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().strip()

    def save(self, forms):
        text = f'program Mine extends "bot.bp"\nforms {{ {forms} }}\n'
        (self.folder / "mine.bp").write_text(text)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path)
    yield game
    game.process.kill()
    game.process.communicate()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need `chromium` on PATH"
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def open_page(browser, game):
    """Fails the test if a page has an error or asks for anything from elsewhere."""
    pages, faults, urls = [], [], []

    def open_page():
        # Half of a small screen, as beside an editor.
        page = browser.new_page(viewport={"width": 683, "height": 650})
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda it: "Security Policy" in it.text and faults.append(it)
        )
        page.on("request", lambda request: urls.append(request.url))
        page.goto(game.url)
        expect(page.locator("nav [aria-pressed=true]")).to_have_count(1)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
    assert [url for url in urls if not url.startswith(game.url)] == []


@pytest.fixture
def page(open_page):
    return open_page()
