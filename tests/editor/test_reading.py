"""Hints, hover and going to a definition."""

import asyncio
import re
import subprocess

import pytest
from conftest import BP, offset
from programs import GUARD, dense, guard, pointing, sensors


async def test_each_x_shows_its_value_and_the_columns_stay_in_line(editor):
    shown = await editor.open(GUARD).hinted()
    assert "{ Fight: 0.8, Flee: x=0.2 }" in shown
    assert (
        "        Next \\ Health | Low      Fair       High\n"
        "        Fight         | 0.05     x=0.475    x=0.475\n"
        "        Flee          | x=0.7    0.2        0.1\n"
    ) in shown


async def test_an_x_under_a_wildcard_may_have_several_values(editor):
    grid = "table {\nNoise Next \\ Health | Low Fair High\n"
    rows = "true Fight | 1/3 1/3 1/3\ntrue Flee | 0.5 0.5 0.5\nfalse _ | x x x\n}"
    shown = await editor.open(guard("dirac(Next == Flee)", grid + rows)).hinted()
    assert "false _ | x≈0.5…0.667 x≈0.5…0.667 x≈0.5…0.667" in shown


async def test_hints_outlast_mistakes_but_a_wrong_row_has_none(editor):
    mistakes = ("0.05", "1.05", "Noise  : bool", "Noise  : Nope", "decide =", "decide")
    shown = await editor.open(guard(*mistakes)).hinted()
    assert re.findall(r"x[=≈]\S+", shown) == ["x=0.2", "x=0.7"]


HOVERS = [
    (
        "decide = P(Ne▮xt",
        ["Next : Plan", "What it does next.", "`{ Fight, Flee }`", "`P(Next)`"],
    ),
    ("Next \\ ▮Health", ["Health : bins { Low < 30, Fair < 70, High }"]),
    ("Low  Fa▮ir", ["A value of `Health`: at least 30 and below 70."]),
    ("Fight▮: 0.8", ["Stand its ground."]),
    ("== Fl▮ee", ["A value of `Plan`."]),
    (": Pl▮an", ["type Plan = { Fight, Flee }", "What it does."]),
    ("fn ha▮lf", ["fn half(a) = floor(a / 2)", "Rounds down."]),
    ("di▮rac", ["equals an expression"]),
    ("0.05 ▮x", ["x = 0.475"]),
    ("de▮cide", ["decide = P(Next | Health)", "What to do."]),
]


@pytest.mark.parametrize("marked, said", HOVERS, ids=[it[0] for it in HOVERS])
async def test_hover_describes_a_word_with_or_without_mistakes(editor, marked, said):
    document = editor.open(pointing(marked))
    for _ in range(2):
        hover = await document.hover()
        assert [it for it in said if it not in hover] == []
        document.change(pointing(marked) + "variables { Odd : Nope\nHalf :")


async def test_hover_reads_a_declaration_that_is_half_typed(editor):
    document = editor.open(guard("P(Next | Health)", "P(Next | Health=Lo▮w Noise="))
    assert "A value of `Health`: below 30." in await document.hover()


async def test_hover_invents_nothing(editor):
    document = editor.open(guard("Noise  : bool", "Noi▮se  : Nope"))
    assert "bool" not in await document.hover()
    document.change(pointing("/// What it does ne▮xt."))
    assert await document.hover() is None


async def test_a_doc_comment_stays_text(editor):
    document = editor.open(
        guard("/// What to do.\n    de", "/// <script> ![a](b)\n    d▮e")
    )
    assert r"\<script\> !\[a\](b)" in await document.hover()


async def test_a_question_costs_what_explain_says(editor):
    document = editor.open(dense(8).replace("=true", ""))
    editor.save("main.bp", document.text)
    command = [BP, "explain", editor.folder / "main.bp", "hard"]
    explained = await asyncio.to_thread(subprocess.check_output, command, text=True)
    count = re.search(r"multiply-adds a call +(.+)", explained)[1]
    assert f"Cost: {count} multiply-adds a call" in await document.cost()


async def test_a_costly_question_holds_nothing_up(editor):
    others = "".join(f"q{it} = P(C1 | {sensors(34)})\n" for it in range(100))
    document = editor.open(dense(34).replace("questions {", "questions {" + others))
    assert "Cost: " in await document.cost()
    document.change(pointing("de▮cide"))
    assert await document.diagnostics() == []
    assert "Cost: " in await document.cost()


@pytest.mark.parametrize(
    "marked, declared",
    [
        ("decide = P(Ne▮xt", "Next   : Plan"),
        ("dirac(▮Next", "Next   : Plan"),
        (": Pl▮an", "Plan = {"),
        ("Low  Fa▮ir", "Fair < 70"),
        ("== Fl▮ee", "Flee\n}"),
        ("floor(▮a", "a) = floor"),
    ],
)
async def test_definition(editor, marked, declared):
    document = editor.open(pointing(marked))
    place = await document.definition()
    assert (place.uri, offset(GUARD, place.range.start)) == (
        document.uri,
        GUARD.index(declared),
    )


@pytest.mark.parametrize(
    "text, declared",
    [
        ('extends "gua▮rd.bp"', "/// Keeps"),
        ('extends "guard.bp" questions { q = P(Noi▮se) }', "Noise  :"),
        ('extends "guard.bp" fn third(a) = ha▮lf(a)', "half(a)"),
        ('use "guard.bp" as g variables { N : g.Pl▮an }', "Plan = {"),
        (
            'use "guard.bp" as g type T = g.Plan variables { N : T } forms { P(N) = table { Fi▮ght: 1 } }',
            "Fight,",
        ),
        ('use "guard.bp" as g forms { P(N) = g.de▮cide }', "P(Next | Health)"),
    ],
)
async def test_definition_in_another_file(editor, text, declared):
    editor.save("guard.bp", GUARD)
    place = await editor.open("program A " + text).definition()
    assert place.uri == (editor.folder / "guard.bp").as_uri()
    assert offset(GUARD, place.range.start) == GUARD.index(declared)
