"""Frames in, and frames out."""

import datetime
import decimal
import io
import math

import bp_lang
import numpy
import pandas
import polars
import pyarrow
import pytest
from conftest import MODELS
from pytest import approx

KINDS = bp_lang.parse("""program Kinds
    variables { Label : { low, high, "3" }  Count : -1..=300  Heat : bins { Cold < 0.7, Hot }  Flag : bool }
    decomposition { P(Label) P(Count) P(Heat) P(Flag) }
    forms { P(Label) = uniform  P(Count) = uniform  P(Heat) = uniform  P(Flag) = uniform }""")
LIBRARIES = {
    "pandas": pyarrow.Table.to_pandas,
    "polars": polars.from_arrow,
    "pyarrow": lambda table: table,
}


def read_as(variable, column, **asking):
    """The label that each cell is read as, or None: by a plan's batches, which must agree with a query of each row."""
    labels = ", ".join(f'"{label}"' for label in KINDS.variables[variable].labels)
    rows = " ".join(
        f'"{label}" => dirac("{label}"),' for label in KINDS.variables[variable].labels
    )
    echo = bp_lang.parse(
        KINDS.text.replace("variables {", f"variables {{ Echo : {{ {labels} }}")
        .replace("decomposition {", f"decomposition {{ P(Echo | {variable})")
        .replace(
            "forms {", f"forms {{ P(Echo | {variable}) = match {variable} {{ {rows} }}"
        )
    )
    frame = pyarrow.table({variable: column})
    found = [
        echo.ask(f"P(Echo | {variable}?)", frame, **asking),
        echo.marginals(frame, only=[variable], **asking),
    ]
    read = [
        [
            next((name.split("=")[1] for name, p in row.items() if p == 1), None)
            for row in it.to_pylist()
        ]
        for it in found
    ]
    assert read[0] == read[1]
    return read[0]


@pytest.mark.filterwarnings("ignore::bp_lang.Note")
@pytest.mark.parametrize(
    ("variable", "column", "labels"),
    [
        (
            "Label",
            pyarrow.array(["high", None, "", " low ", "LOW"]),
            ["high", None, None, "low", "low"],
        ),
        (
            "Label",
            pyarrow.array(["high", None], pyarrow.large_string()),
            ["high", None],
        ),
        ("Label", pyarrow.array(["high", None], pyarrow.string_view()), ["high", None]),
        ("Label", pyarrow.array([3, None]), ["3", None]),
        ("Label", pyarrow.array([3.0, math.nan]), ["3", None]),
        (
            "Label",
            pyarrow.array(
                pandas.Categorical(["low", None, "high"], ["unused", "high", "low"])
            ),
            ["low", None, "high"],
        ),
        (
            "Label",
            pyarrow.DictionaryArray.from_arrays([1, 0], [None, "low"]),
            ["low", None],
        ),
        ("Label", pyarrow.array(pandas.Categorical([None, None])), [None, None]),
        ("Label", pyarrow.nulls(2), [None, None]),
        (
            "Label",
            pyarrow.array(["low", None, "high", "low"]).dictionary_encode()[1:3],
            [None, "high"],
        ),
        (
            "Label",
            pyarrow.chunked_array([["low"], [], [None, "high"]]),
            ["low", None, "high"],
        ),
        (
            "Count",
            pyarrow.array([-1, 0, 300, None], pyarrow.int16()),
            ["-1", "0", "300", None],
        ),
        ("Count", pyarrow.array([7, 1], pyarrow.uint64()), ["7", "1"]),
        ("Count", pyarrow.array([7.0, math.nan, None]), ["7", None, None]),
        ("Heat", pyarrow.array([0.7, 0.69], pyarrow.float64()), ["Hot", "Cold"]),
        ("Heat", pyarrow.array([0.7, 0.69], pyarrow.float32()), ["Hot", "Cold"]),
        (
            "Heat",
            pyarrow.array([decimal.Decimal("0.70"), decimal.Decimal("0.69")]),
            ["Hot", "Cold"],
        ),
        ("Heat", pyarrow.array(["Cold", "5"]), ["Cold", "Hot"]),
        (
            "Flag",
            pyarrow.array([False, True, None, False])[1:],
            ["true", None, "false"],
        ),
        ("Flag", pyarrow.array([1, 0, None], pyarrow.int8()), ["true", "false", None]),
    ],
)
def test_each_type_of_column_is_understood(variable, column, labels):
    assert read_as(variable, column) == labels


@pytest.mark.filterwarnings("ignore::bp_lang.Note")
def test_cells_may_be_declared_missing():
    assert read_as("Heat", pyarrow.array([-999.0, 1.0]), missing=["-999"]) == [
        None,
        "Hot",
    ]
    assert read_as("Label", pyarrow.array(["low", "3"]), missing=["low"]) == [None, "3"]


@pytest.mark.parametrize(
    "cell",
    [
        2.5,
        math.inf,
        301,
        2**40,
        "many",
        True,
        datetime.timedelta(microseconds=3),
        b"3",
        [3, 4],
        [3],
        [1, 234],
        datetime.date(1970, 1, 2),
        {"n": 3},
    ],
)
def test_a_cell_that_is_no_value_is_refused(cell):
    with pytest.raises(bp_lang.Error, match="`Count` has no value") as caught:
        KINDS.ask("P(Flag | Count?)", pyarrow.table({"Count": [None, cell]}))
    assert caught.value.row == 1


@pytest.mark.parametrize("library", LIBRARIES)
def test_each_row_gets_a_row_in_the_same_library(burglary, posterior, library):
    rows = [
        {"John": john, "Mary": mary}
        for john in (None, True, False)
        for mary in (None, True, False)
    ] * 300
    frame = LIBRARIES[library](pyarrow.Table.from_pylist(rows))
    for threads in (1, 3):
        answers = burglary.ask("P(Burglary | John? Mary?)", frame, threads=threads)
        assert type(answers) is type(frame)
        expected = [posterior("Burglary", **row) for row in rows[:9]] * 300
        assert pyarrow.table(answers)["Burglary=true"].to_pylist() == approx(expected)
    assert len(burglary.ask("partial", frame[:0])) == 0


def test_pandas_keeps_its_index_which_is_no_column(burglary):
    frame = pandas.DataFrame(
        {"John": [True, False]}, index=pandas.Index([True, True], name="Mary")
    )
    with pytest.warns(bp_lang.Note, match="`Mary`") as notes:
        assert burglary.ask("partial", frame).index.equals(frame.index)
    assert notes[0].filename == __file__


@pytest.mark.filterwarnings("ignore:.*ignored")
def test_pandas_may_mix_types_and_leave_categories_blank(burglary, posterior):
    frame = pandas.DataFrame(
        {
            "John": [True, "false", 1],
            "Mary": pandas.Categorical([True, None, False]),
            7: [{}, 1j, 2**70],
        }
    )
    cases = [(True, True), (False, None), (True, False)]
    expected = [posterior("Burglary", John=john, Mary=mary) for john, mary in cases]
    assert burglary.ask("partial", frame)["Burglary=true"].tolist() == approx(expected)


@pytest.mark.filterwarnings("ignore:.*ignored")
def test_unusual_columns(burglary, posterior):
    alone = posterior("Burglary", John=True)
    nulls = polars.DataFrame(
        {"John": [True], "Mary": [None], "id": polars.Series([1], dtype=polars.Int128)}
    )
    sparse = pandas.DataFrame(
        {"John": pandas.arrays.SparseArray([1.0]), "Mary": [pandas.NaT]}
    )
    for frame in (nulls, sparse):
        assert list(burglary.ask("partial", frame)["Burglary=true"]) == approx([alone])
    mixed = pandas.DataFrame({"John": True, "Mary": [[0.5, 0.5], True]})
    assert list(burglary.ask("unsure", mixed)["Burglary=true"]) == approx(
        [alone, posterior("Burglary", John=True, Mary=True)]
    )
    assert list(
        burglary.ask("P(Burglary)", pandas.DataFrame(index=[1, 2]))["Burglary=true"]
    ) == approx([0.001] * 2)
    with pytest.raises(TypeError, match="ChunkedArray"):
        burglary.ask("partial", pyarrow.chunked_array([[{"John": True}, None]]))


def test_a_misspelt_column_is_not_taken_for_a_missing_one(burglary):
    with pytest.raises(bp_lang.Error, match="is `mary` meant"):
        burglary.ask("partial", pandas.DataFrame({"John": [True], "mary": [True]}))


@pytest.mark.parametrize("library", LIBRARIES)
def test_errors_may_be_kept_beside_the_answers(library):
    frame = LIBRARIES[library](pyarrow.table({"Heat": ["Hot", "Warm", None]}))
    rows = pyarrow.table(
        KINDS.best("P(Label Count Flag | Heat)", frame, keep_errors=True)
    ).to_pylist()
    assert rows[0] == {
        "Label": "low",
        "Count": -1,
        "Flag": False,
        "p": approx(1 / 3 / 302 / 2),
        "error": None,
    }
    assert "no value `Warm`" in rows[1].pop("error") and "is blank" in rows[2].pop(
        "error"
    )
    assert set(rows[1].values()) == set(rows[2].values()) == {None}


def test_the_first_impossible_row_is_named():
    lawn = bp_lang.parse("""program Lawn variables { Rain, Wet : bool } decomposition { P(Rain) P(Wet | Rain) }
        forms { P(Rain) = uniform  P(Wet | Rain) = dirac(false) }""")
    with pytest.raises(bp_lang.ImpossibleEvidence) as caught:
        lawn.ask(
            "P(Rain | Wet)",
            pyarrow.table({"Wet": numpy.arange(9000) >= 4321}),
            threads=4,
        )
    assert caught.value.row == 4321


def test_a_list_is_never_one_number():
    with pytest.raises(bp_lang.Error, match="no value"):
        KINDS.ask("P(Flag | Heat)", pyarrow.table({"Heat": [[1, 234]]}))


def test_a_list_is_soft_evidence(burglary, posterior):
    answers = burglary.ask(
        "unsure", polars.DataFrame({"John": [True, True], "Mary": [[0.0, 0.3], None]})
    )
    expected = [
        posterior("Burglary", John=True, Mary=True),
        posterior("Burglary", John=True),
    ]
    assert answers["Burglary=true"].to_list() == approx(expected)
    with pytest.raises(bp_lang.Error):
        burglary.ask("unsure", pyarrow.table({"John": [True], "Mary": [[None, 1.0]]}))


@pytest.mark.filterwarnings("ignore:.*earlier episode")
def test_a_filter_takes_the_rows_as_steps(model):
    # Russell and Norvig's figures, for two players whose rows interleave.
    days = [datetime.date(2020, 1, day) for day in (1, 2, 1, 2)]
    frame = pandas.DataFrame({"Umbrella": True, "day": days})
    umbrella = model("umbrella")
    assert umbrella.ask("track", frame, episode="day")[
        "Rain_next=true"
    ].tolist() == approx([0.818, 0.818, 0.883, 0.883], abs=1e-3)
    assert umbrella.ask("track", frame, episode="day", smooth=True)[
        "Rain_next=true"
    ].tolist() == approx([0.883] * 4, abs=1e-3)
    assert umbrella.best("track", frame, episode="day")["Rain_next"].all()


def test_a_choose_gives_utilities(model):
    advice = model("oil").choose(
        "drill", pandas.DataFrame({"Test": [True], "Result": ["Closed"]})
    )
    assert advice.iloc[0].to_dict() == approx(
        {"Drill=false": -10, "Drill=true": 77.5, "best": True}
    )


def test_samples_and_marginals_are_those_of_the_command(model, command):
    path = MODELS / "sonar.bp"
    rows = model("sonar").sample(50, {"Warning": True}, seed=3)
    assert rows.equals(
        pandas.read_csv(
            io.StringIO(command("sample", path, "Warning=true", "-n", 50, "--seed", 3))
        )
    )
