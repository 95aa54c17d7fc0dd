import pytest
from programs import GUARD, guard

DIRAC = "dirac(Next == Flee)"
FORM = f"    P(Noise | Next Health) = {DIRAC}\n"
TABLE = """table {
        Next  Health \\ Noise | false true
        Fight Low            | x     x
        Fight Fair           | x     x
        Fight High           | x     x
        Flee  Low            | x     x
        Flee  Fair           | x     x
        Flee  High           | x     x
    }"""
WRITE = "Write the empty table for `P(Noise | Next Health)`"
FLEE = "        Flee          | x    0.2  0.1\n"

# A mistake, the title of its fix, and what that leaves.
FIXES = [
    (guard("Next   : Plan", "Next   : Plna▮"), "Change to `Plan`", GUARD),
    (guard("Fight: 0.8", "Figth▮: 0.8"), "Change to `Fight`", GUARD),
    (guard("== Flee", "== Fle▮"), "Change to `Flee`", GUARD),
    (guard("dirac(", "▮dirak("), "Change to `dirac`", GUARD),
    (guard("floor", "flor▮"), "Change to `floor`", GUARD),
    (guard("questions", "qestions▮"), "Change to `questions`", GUARD),
    (guard("Noise  : bool", "Noise  : bool;▮"), "Remove `;`", GUARD),
    (guard("= table { Fight", "= {▮ Fight"), "Change to `table {`", GUARD),
    (guard("0.8, Flee", "0,8▮, Flee"), "Change to `0.8`", GUARD),
    (guard("0.05", "0,05▮", "0.2", "0,2"), "Write decimal points in this table", GUARD),
    (
        guard("Flee: x", "Flee: 0.3▮"),
        "Write `x` for the `0.3` in the row `Flee`",
        GUARD,
    ),
    (guard("Next \\ Health", "Health▮ \\ Next"), "Change to `Next \\ Health`", GUARD),
    (guard(", Flee: x", "▮"), "Add the row `Flee`", GUARD),
    (
        guard(
            "P(Next | Health)",
            "P(Next | Helth▮)",
            "P(Health | Next) P",
            "P(Helth | Next) P",
        ),
        "Change to `Health`",
        GUARD,
    ),
    (
        guard("0.8, Flee: x", "80, Flee: 20▮"),
        "Write these as percentages",
        guard("0.8, Flee: x", "80%, Flee: 20%"),
    ),
    (
        guard(FLEE, "", "Next \\", "▮Next \\"),
        "Add the row `Flee`",
        guard("0.2  0.1", "x    x"),
    ),
    (
        guard("Fair High\n", "Fair▮\n", "x    x\n", "x\n", "0.2  0.1", "0.2"),
        "Add the column `High`",
        guard("0.2  0.1", "0.2  x"),
    ),
    (
        guard(DIRAC, "match Health▮ { Low => dirac(true) }"),
        "Add the 2 missing arms",
        guard(
            DIRAC,
            "match Health { Low => dirac(true), Fair => uniform, High => uniform }",
        ),
    ),
    (
        guard("    Noise  : bool\n", "", ") P(Noise", ") P(▮Noise"),
        "Add `Noise : bool` to `variables`",
        GUARD,
    ),
    (
        guard("P(Next) P(", "P(", "Next   :", "▮Next   :"),
        "Add `P(Next)` to `decomposition`",
        guard("P(Next) P(", "P(", "Next Health)\n}", "Next Health)\n    P(Next)\n}"),
    ),
    (guard("Next Health) =", "Next▮) ="), "Change to `P(Noise | Next Health)`", GUARD),
    (
        guard("Fight: 0.8", "Fight: 1▮"),
        "Allow `zero-x` here",
        guard("Fight: 0.8", "Fight: 1", "forms {\n", "forms {\n    // allow(zero-x)\n"),
    ),
    (guard(FORM, "", ") P(Noise", ") P(▮Noise"), WRITE, guard(DIRAC, TABLE)),
]


@pytest.mark.parametrize("text, title, mended", FIXES, ids=[fix[1] for fix in FIXES])
async def test_a_fix_mends_its_mistake(editor, text, title, mended):
    document = editor.open(text)
    assert (await document.actions(["quickfix"]))[title] == mended
    document.change(mended)
    assert await document.diagnostics() == []


async def test_a_new_row_of_counts_has_zeros(editor):
    head = "learned counts v1 { Fight: 3"
    document = editor.open(guard("table { Fight: 0.8, Flee: x", head + "▮"))
    assert head + ", Flee: 0 }" in (await document.actions())["Add the row `Flee`"]


@pytest.mark.parametrize(
    "rest",
    [
        "",
        " =",
        " = tab",
        " = table",
        " = table {",
        " = table {}",
        " = uniform",
        " = unknown",
    ],
)
async def test_the_empty_table_finishes_a_definition(editor, rest):
    document = editor.open(guard(f" = {DIRAC}", rest + "▮"))
    assert (await document.actions())[WRITE] == guard(DIRAC, TABLE)


async def test_the_empty_table_is_written_among_other_mistakes(editor):
    mistakes = (
        "Noise  : bool",
        "Noise  : bool\n    Odd : Nope\n    Half :",
        "0.8",
        "8",
    )
    document = editor.open(guard(*mistakes, DIRAC, "uni▮form").replace("\n", "\r\n"))
    assert (await document.actions())[WRITE] == guard(*mistakes, DIRAC, TABLE).replace(
        "\n", "\r\n"
    )


async def test_the_empty_table_makes_its_section_and_quotes_its_labels(editor):
    text = 'program A\nvariables { "crew size" : { "<5", 敵 } }\ndecomposition { P("crew size"▮) }'
    document = editor.open(text + "\n")
    [written] = (await document.actions()).values()
    assert (
        written
        == document.text
        + '\nforms {\n    P("crew size") = table { "<5": x, 敵: x }\n}\n'
    )
    document.change(written)
    assert await document.diagnostics() == []


async def test_the_table_of_an_arm_leaves_out_what_is_matched(editor):
    document = editor.open(guard(DIRAC, "match Health { _ => uni▮form }"))
    document.change((await document.actions())[WRITE])
    assert "Next \\ Noise | false true" in document.text
    assert await document.diagnostics() == []


@pytest.mark.parametrize(
    "text",
    [
        guard("P(Health | Next) =", "P(Health▮ | Next) ="),
        guard("P(Health | Next) =", "P(Health▮ | Next) =", "Flee          |", "Flee"),
        guard(DIRAC, "uniform▮", "Noise  : bool", "Noise  : 0..=99999"),
        guard(DIRAC, "uniform▮", "Noise  : bool", "Noise  : Nope"),
    ],
    ids=["filled", "faulty", "huge", "untyped"],
)
async def test_no_empty_table_is_offered(editor, text):
    assert await editor.open(text).actions() == {}


async def test_formatting(editor):
    untidy = guard("Next   :", "Next:", "Fight         | 0.05", "Fight | 0.05")
    assert await editor.open(untidy).formatted() == GUARD
    crlf = editor.open(untidy.replace("\n", "\r\n").rstrip(), "crlf.bp")
    assert await crlf.formatted() == GUARD.replace("\n", "\r\n")
    broken = editor.open(untidy + "(", "broken.bp")
    assert await broken.formatted() == broken.text
