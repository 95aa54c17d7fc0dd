"""Learning, scoring and discovery."""

import json
import math

import bp_lang
import pandas
import polars
import pyarrow
import pytest
from conftest import MODELS
from pytest import approx

pytestmark = pytest.mark.filterwarnings("ignore::bp_lang.Note")

COIN = bp_lang.parse("""program Coin
    variables { Side : { Heads, Tails } } decomposition { P(Side) } forms { P(Side) = learned }""")


@pytest.fixture
def rows(model, tmp_path):
    """Rows with blanks, as a frame and as `rows.csv`."""
    frame = model("sonar").sample(300, seed=1).astype({"Broken": "boolean"})
    frame.loc[::7, "Broken"] = None
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return frame


def test_counts_come_from_frames_and_files_together(tmp_path):
    (tmp_path / "more.csv").write_text("Coin;n\nTails;1,5\n")
    data = [polars.DataFrame({"Coin": ["Heads"], "n": [4]}), tmp_path / "more.csv"]
    held_out = pandas.DataFrame({"Coin": ["Heads"], "n": [1]})
    taught = COIN.learn(
        data, held_out=held_out, weight="n", columns={"Side": "Coin"}, prior=0.25
    )
    assert taught.ask("P(Side)").p == approx([4.25 / 6, 1.75 / 6])
    assert (taught.learned.rows, taught.learned.held_out) == (
        2,
        approx(math.log(4.25 / 6)),
    )
    assert COIN.ask("P(Side)").p == approx([0.5, 0.5])


def test_a_frame_teaches_what_its_csv_does(model, rows, command, tmp_path):
    command("learn", MODELS / "sonar.bp", "rows.csv", "--all", "-o", "out.bp")
    taught = model("sonar").learn(rows, all=True)
    assert taught.text == (tmp_path / "out.bp").read_text()
    assert taught.learned.iterations > 0 and taught.learned.converged


def test_a_frame_scores_as_its_csv_does(model, rows, command):
    flags = ["--target", "Near", "--folds", 3, "--all", "--format", "json"]
    expected = json.loads(command("score", MODELS / "sonar.bp", "rows.csv", *flags))
    assert (
        vars(model("sonar").score(rows, target="Near", folds=3, all=True)) == expected
    )


def test_a_score_has_its_closed_form():
    score = COIN.score(pandas.DataFrame({"Side": ["Heads"] * 4}))
    assert (score.rows, score.parameters) == (4, 1)
    assert score.bic == approx(4 * math.log(0.5) - math.log(4) / 2)


def test_a_frame_gives_the_program_that_its_csv_does(rows, command, tmp_path):
    command(
        "discover",
        "rows.csv",
        "-o",
        "out.bp",
        "--forbid",
        "Distance",
        "Left",
        "--ignore",
        "Right",
        "--restarts",
        2,
    )
    with pytest.warns(bp_lang.Note, match="not that it causes"):
        found = bp_lang.discover(
            rows, forbid=[("Distance", "Left")], ignore=["Right"], restarts=2
        )
    assert found.text == (tmp_path / "out.bp").read_text()


def test_dates_and_intervals_are_discovered_as_their_text():
    frame = pandas.DataFrame(
        {
            "day": pandas.to_datetime(["2026-01-31", "2026-02-01"] * 5),
            "age": pandas.cut([1, 7] * 5, [0, 5, 9]),
        }
    )
    labels = [it.labels for it in bp_lang.discover(frame).variables.values()]
    assert labels == [("2026-01-31", "2026-02-01"), ("(0, 5]", "(5, 9]")]


def test_a_bad_cell_is_named_by_its_position():
    with pytest.raises(bp_lang.Error, match="line 1 of `frame`, column `Side`"):
        COIN.learn(pandas.DataFrame({"Side": ["Heads", "Edge"]}))
    with pytest.raises(TypeError, match="prior"):
        COIN.learn(pandas.DataFrame({"Side": ["Heads"]}), prior="one")


def test_a_stream_that_breaks_is_not_taken_for_a_short_one():
    batch = pyarrow.record_batch({"Side": ["Heads"]})

    def batches():
        yield batch
        raise OSError("the disk is gone")

    with pytest.raises(bp_lang.Error, match="the disk is gone"):
        COIN.learn(pyarrow.RecordBatchReader.from_batches(batch.schema, batches()))
    with pytest.raises(OSError, match="the disk is gone"):
        COIN.ask(
            "P(Side)", pyarrow.RecordBatchReader.from_batches(batch.schema, batches())
        )
