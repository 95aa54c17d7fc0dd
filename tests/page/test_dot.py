"""`bp convert MODEL out.dot`, as Graphviz reads it."""

import json
import subprocess

import pytest


@pytest.fixture
def drawn(bp, tmp_path):
    """Gives the text that Graphviz draws in each node, and the two ends of each edge."""

    def draw(model):
        converted = bp("convert", model, tmp_path / "out.dot")
        assert (converted.returncode, converted.stderr) == (0, "")
        command = ["dot", "-Tjson", tmp_path / "out.dot"]
        ran = subprocess.run(command, capture_output=True, text=True, check=True)
        graph = json.loads(ran.stdout)
        texts = [
            "".join(step.get("text", "") for step in node["_ldraw_"])
            for node in graph["objects"]
        ]
        edges = {(texts[it["tail"]], texts[it["head"]]) for it in graph["edges"]}
        return graph["directed"], texts, edges

    return draw


def test_the_bot_has_an_arrow_for_each_parent(drawn, models):
    sensors = ["H", "W", "OW", "HN", "NE", "PW", "PH"]
    arrows = {("S", "S_next"), *(("S_next", sensor) for sensor in sensors)}
    assert drawn(models / "bot.bp") == (True, ["S", "S_next", *sensors], arrows)


def test_a_markov_network_is_undirected(drawn, tmp_path):
    (tmp_path / "field.uai").write_text("MARKOV 3 1 1 2 1 3 2 0 1 2 3 5")
    pairs = {("0", "1"), ("0", "2"), ("1", "2")}
    assert drawn(tmp_path / "field.uai") == (False, ["0", "1", "2"], pairs)


def test_names_are_drawn_as_they_are(drawn, tmp_path):
    names = ['a "b"', "end\\", "\\N", "&amp;", "<b>", "%1", "node", "été", "a\\nb"]
    written = " ".join(json.dumps(it, ensure_ascii=False) for it in [*names, "a\nb"])
    declared = written.replace('" "', '", "')
    (tmp_path / "names.bp").write_text(f"""program Names
        variables {{ {declared} : bool }}
        decomposition {{ P({written}) }}
        forms {{ P({written}) = learned }}""")
    assert drawn(tmp_path / "names.bp")[1] == [*names, "a\\nb"]
