"""The scikit-learn classifier."""

import bp_lang
import numpy
import pandas
import polars
import pytest
from bp_lang.sklearn import Classifier
from pytest import approx
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import BernoulliNB
from sklearn.utils.estimator_checks import estimator_checks_generator

pytestmark = pytest.mark.filterwarnings("ignore::bp_lang.Note")

NAIVE = bp_lang.parse("""program Naive
    variables { Kind : { spam, ham, note }  A, B : bool }
    decomposition { P(Kind) P(A | Kind) P(B | Kind) }
    forms { P(Kind) = uniform  P(A | Kind) = learned  P(B | Kind) = learned }
    questions { classify = P(Kind | B A) }""")


def name_of(check):
    return getattr(check, "func", check).__name__


# The check of the array API needs a setting from before scipy is imported, and the classifier does not claim that API.
CHECKS = [
    check
    for _, check in estimator_checks_generator(Classifier())
    if name_of(check) != "check_array_api_input"
]


@pytest.mark.parametrize("check", CHECKS, ids=name_of)
def test_scikit_learn_accepts_it(check):
    check(Classifier())


def test_a_naive_program_is_bernoulli_naive_bayes():
    rng = numpy.random.default_rng(1)
    X = pandas.DataFrame(rng.random((60, 2)) < 0.3, columns=["A", "B"])
    y = rng.choice(["spam", "ham", "note"], 60)
    peer = BernoulliNB(fit_prior=False).fit(X, y)
    by_name = Classifier(NAIVE).fit(X, y)
    in_order = Classifier(NAIVE).fit(X[["B", "A"]].to_numpy(), y)
    assert by_name.classes_.tolist() == peer.classes_.tolist()
    assert by_name.predict_proba(X) == approx(peer.predict_proba(X))
    assert in_order.predict_proba(X[["B", "A"]].to_numpy()) == approx(
        peer.predict_proba(X)
    )
    assert by_name.predict(X).tolist() == peer.predict(X).tolist()


def test_written_tables_may_stay_and_every_value_is_a_class(burglary, posterior):
    X = pandas.DataFrame({"John": [True], "Mary": [None]})
    fitted = Classifier(burglary, "partial", learn=False).fit(X, [False])
    assert fitted.classes_.tolist() == [False, True]
    assert fitted.predict_proba(X)[0, 1] == approx(posterior("Burglary", John=True))


def test_what_was_never_seen_is_missing_or_the_nearest():
    X = pandas.DataFrame(
        {"map": pandas.Categorical(["dust", "ice"] * 10), "deaths": [0, 1, 0, 2] * 5}
    )
    fitted = Classifier().fit(X, ["won the game", "lost"] * 10)
    new, known = (
        pandas.DataFrame({"map": [name], "deaths": [deaths]})
        for name, deaths in [("moon", 9), (None, 2)]
    )
    assert fitted.predict_proba(new) == approx(fitted.predict_proba(known))
    assert fitted.predict(new).tolist() == ["lost"]


@pytest.mark.parametrize(
    "X",
    [
        pandas.DataFrame({" b": ["1.0", "1000.0"] * 10}),
        pandas.DataFrame({"b": ["1", " 2"] * 10}),
        pandas.DataFrame({"b": ["true", "false"] * 10}),
        pandas.DataFrame({"b": pandas.to_datetime(["2026-01-01", "2026-01-02"] * 10)}),
        pandas.DataFrame({"b": pandas.cut([1, 7] * 10, 2)}),
        polars.DataFrame(
            {"b": polars.Series(["x", "y"] * 10, dtype=polars.Enum(["x", "y"]))}
        ),
        polars.DataFrame({"b": ["x", "y"] * 10}),
        numpy.array([[1.0, "same"], [1000.0, pandas.NA]] * 10, dtype=object),
    ],
)
def test_a_cell_is_read_in_predicting_as_it_was_in_fitting(X):
    fitted = Classifier().fit(X, [0, 1] * 10)
    # Laplace's rule, after ten rows of each class.
    assert fitted.predict_proba(X)[:2, 0] == approx([11 / 12, 1 / 12])
    if isinstance(X, polars.DataFrame):
        strange = polars.DataFrame({"b": ["x", "z"]})
        for frame in (strange, strange.cast(polars.Categorical)):
            assert fitted.predict_proba(frame)[:, 0] == approx([11 / 12, 0.5])


def test_without_a_useful_column_it_predicts_the_frequencies():
    X = pandas.DataFrame({"same": ["x"] * 4})
    assert Classifier().fit(X, [0, 1, 1, 1]).predict_proba(X)[:, 0] == approx(
        [1 / 3] * 4
    )


def test_it_tells_the_irises_apart():
    assert cross_val_score(Classifier(), *load_iris(return_X_y=True), cv=3).mean() > 0.9
