from conftest import ROOT


def test_the_manual_shows_the_settings_that_ship():
    page = (ROOT / "docs/editor.md").read_text(encoding="utf-8")
    for name in ["neovim.lua", "helix.toml"]:
        assert (ROOT / "editors" / name).read_text(encoding="utf-8") in page
