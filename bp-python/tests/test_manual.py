"""The manual's Python prints what it says."""

import pytest
from conftest import run_examples


@pytest.mark.filterwarnings("ignore::bp_lang.Note")
@pytest.mark.parametrize("page", ["data.md", "python.md"])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, {})
