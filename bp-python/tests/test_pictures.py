"""What a notebook shows."""

import itertools
from xml.etree import ElementTree

import bp_lang
import pytest

SVG = "{http://www.w3.org/2000/svg}"


def cells(html):
    return [
        ["".join(cell.itertext()) for cell in row]
        for row in ElementTree.fromstring(f"<div>{html}</div>").iter("tr")
    ]


@pytest.mark.parametrize("name", ["burglary", "bot", "lead", "oil"])
def test_parents_stand_above_their_children_and_no_nodes_overlap(model, name):
    program = model(name)
    picture = ElementTree.fromstring(program._repr_svg_())
    names = [text.text for text in picture.iter(SVG + "text")]
    boxes = {
        name: [float(box.get(key)) for key in ("x", "y", "width")]
        for name, box in zip(names, picture.iter(SVG + "rect"))
    }
    assert names == list(program.variables)
    assert all(boxes[parent][1] < boxes[child][1] for parent, child in program.arcs)
    for left, right in itertools.combinations(sorted(boxes.values()), 2):
        assert left[1] != right[1] or left[0] + left[2] < right[0]


def test_a_table_shows_the_rows_that_are_asked_for(burglary):
    assert cells(burglary.table("Alarm", {"Burglary": True})._repr_html_()) == [
        ["Burglary", "Earthquake", "Alarm=false", "Alarm=true"],
        ["true", "false", "0.06", "0.94"],
        ["true", "true", "0.05", "0.95"],
    ]
    with pytest.raises(KeyError, match="John"):
        burglary.table("Alarm", {"John": True})


def test_a_large_answer_shows_its_most_probable_outcomes(model):
    html = model("sonar").ask("P(Left Right)")._repr_html_()
    assert len(cells(html)) == 33 and "of 100" in html


def test_names_stay_text():
    program = bp_lang.parse("""program P variables { "<b>&" : { "</td>", "<script>" } }
        decomposition { P("<b>&") } forms { P("<b>&") = uniform }""")
    assert [
        text.text
        for text in ElementTree.fromstring(program._repr_svg_()).iter(SVG + "text")
    ] == ["<b>&"]
    for shown in (program.ask('P("<b>&")'), program.marginals()):
        assert [row[0] for row in cells(shown._repr_html_())] == [
            "<b>&",
            "</td>",
            "<script>",
        ]
    assert cells(program.table("<b>&")._repr_html_())[0] == [
        "<b>&=</td>",
        "<b>&=<script>",
    ]
