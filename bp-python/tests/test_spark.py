"""Spark's `local-cluster`, whose two executors are processes of their own."""

import os
import re
import sys
from pathlib import Path

import bp_lang
import bp_lang.spark
import pandas
import pytest
from conftest import MODELS, run_examples
from pyspark.sql import SparkSession
from pytest import approx

pytestmark = pytest.mark.filterwarnings(
    "ignore::bp_lang.Note", "ignore:PySpark does not yet fully support pandas"
)

ROAMER = """program Roamer
    type Node = open
    variables { From, To : Node  Hurt : bool }
    decomposition { P(Hurt) P(From) P(To | From Hurt) }
    forms { P(Hurt) = learned  P(From) = learned  P(To | From Hurt) = learned }"""


@pytest.fixture(scope="module")
def spark():
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    # The jobs are too short to repay Java's optimising compiler.
    java = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.extraJavaOptions": java,
        "spark.executor.extraJavaOptions": java,
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "600s",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "7",
    }
    session = (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config(map=settings)
        .getOrCreate()
    )
    yield session
    session.stop()


@pytest.fixture
def both(spark, command, tmp_path):
    """Learns the same rows on Spark and with `bp learn`, and gives the two texts."""

    def learn(text, rows, flags=(), through=lambda frame: frame, **learning):
        (tmp_path / "in.bp").write_text(text)
        rows.to_csv(tmp_path / "rows.csv", index=False)
        command("learn", "in.bp", "rows.csv", "-o", "out.bp", *flags)
        frame = through(
            spark.createDataFrame(rows.sample(frac=1, random_state=0)).repartition(3)
        )
        taught = bp_lang.spark.learn(
            bp_lang.load(tmp_path / "in.bp"), frame, **learning
        )
        assert taught.learned.rows == len(rows)
        return taught.text, (tmp_path / "out.bp").read_text()

    return learn


def numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?(?:e-\d+)?", text)]


def test_counts_are_those_of_the_command_also_when_a_task_fails(both, tmp_path):
    rows = pandas.DataFrame(
        [(n % 11, n * n % 23, n % 3 == 0, n / 10) for n in range(200)],
        columns=["From", "To", "Hurt", "n"],
    )
    folder = str(tmp_path)

    def fail_once(batches):
        from pyspark import TaskContext

        task = TaskContext.get()
        Path(
            folder, f"ran-{task.partitionId()}-{task.attemptNumber()}-{os.getppid()}"
        ).touch()
        for number, batch in enumerate(batches):
            if (task.partitionId(), task.attemptNumber(), number) == (1, 0, 5):
                raise OSError("this attempt is lost")
            yield batch

    flaky = lambda frame: frame.mapInArrow(fail_once, frame.schema)
    on_spark, by_command = both(ROAMER, rows, ["--weight", "n"], flaky, weight="n")
    assert on_spark == by_command
    attempts = [path.name.split("-")[1:] for path in tmp_path.glob("ran-*")]
    assert ["1", "1"] in [attempt[:2] for attempt in attempts]
    assert len({executor for *_, executor in attempts}) == 2


def test_em_takes_one_pass_for_each_iteration(both, model, tmp_path):
    rows = model("sonar").sample(60, seed=2).drop(columns="Broken")
    log = str(tmp_path / "passes")

    def count_pass(batches):
        with open(log, "a") as file:
            file.write(".")
        yield from batches

    counted = lambda frame: frame.mapInArrow(count_pass, frame.schema)
    text = (MODELS / "sonar.bp").read_text()
    on_spark, by_command = both(
        text, rows, ["--all", "--iterations", 2], counted, all=True, iterations=2
    )
    assert numbers(on_spark) == approx(numbers(by_command), abs=1e-9)
    # One pass counts, and one weighs the starting tables.
    assert len(Path(log).read_text()) == 3 * (2 + 2)


def test_episodes_are_put_together_and_in_order(both, spark, model):
    rows = pandas.DataFrame(
        [(n % 4, n, n % 7 < 3) for n in range(60)],
        columns=["game.id", "tick", "Umbrella"],
    )
    flags = ["--all", "--filter", "track", "--episode", "game.id", "--iterations", 1]
    sequence = {"episode": "game.id", "order": "tick"}
    texts = both(
        (MODELS / "umbrella.bp").read_text(),
        rows,
        flags,
        all=True,
        filter="track",
        iterations=1,
        **sequence,
    )
    assert numbers(texts[0]) == approx(numbers(texts[1]), abs=1e-9)

    frame = spark.createDataFrame(rows[::-1])
    answers = (
        bp_lang.spark.ask(model("umbrella"), "track", frame, **sequence)
        .toPandas()
        .sort_values("tick")
    )
    expected = model("umbrella").ask("track", rows, episode="game.id")
    assert answers["Rain_next=true"].tolist() == expected["Rain_next=true"].tolist()
    with pytest.raises(ValueError, match="order="):
        bp_lang.spark.ask(model("umbrella"), "track", frame)


def test_each_row_is_answered_beside_its_own_cells(spark, burglary, posterior):
    frame = spark.createDataFrame(
        [(1, True, True), (2, True, None), (3, None, True)],
        "id int, John boolean, Mary boolean",
    )
    rows = sorted(
        bp_lang.spark.ask(burglary, "partial", frame, keep_errors=True).collect()
    )
    expected = [
        posterior("Burglary", John=True, Mary=True),
        posterior("Burglary", John=True),
        None,
    ]
    assert [row["Burglary=true"] for row in rows] == approx(expected)
    assert "is blank" in rows[2].error
    with pytest.raises(bp_lang.Error, match="no column `John`"):
        bp_lang.spark.ask(burglary, "partial", frame.drop("John"))


def test_a_refusal_reaches_the_driver_as_itself(spark):
    frame = spark.createDataFrame([(1, 2, "maybe")], "From int, To int, Hurt string")
    with pytest.raises(bp_lang.Error, match="no value `maybe`"):
        bp_lang.spark.learn(bp_lang.parse(ROAMER), frame)
    with pytest.raises(bp_lang.Error, match="across partitions"):
        bp_lang.spark.learn(bp_lang.parse(ROAMER), frame.drop("Hurt"))


def test_the_manual(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("spark.md", {"spark": spark})
