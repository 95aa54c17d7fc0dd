"""One case at a time."""

import copy
import math
from concurrent.futures import ThreadPoolExecutor

import bp_lang
import numpy
import pandas
import pytest
from pytest import approx

GAUGE = """program Gauge
    variables { X, Seen : real }
    decomposition { P(X) P(Seen | X) }
    forms { P(X) = bell(mean = 0, sd = 3)  P(Seen | X) = bell(mean = X, sd = 4) }"""
LAWN = """program Lawn
    variables { Rain, Wet : bool }
    decomposition { P(Rain) P(Wet | Rain) }
    forms { P(Rain) = uniform  P(Wet | Rain) = dirac(Rain) }"""


def test_an_answer_is_an_array_with_names(burglary, posterior):
    answer = burglary.ask("partial", {"John": True, "Mary": True})
    expected = posterior("Burglary", John=True, Mary=True)
    assert isinstance(answer.p, numpy.ndarray)
    assert answer.p == approx([1 - expected, expected])
    assert answer[True] == answer["true"] == answer.p[1]
    assert (answer.searched, answer.values) == (["Burglary"], [["false", "true"]])
    assert answer.best == {"Burglary": "false"}
    assert answer.exact


def test_the_last_searched_variable_is_the_fastest(burglary, posterior):
    answer = burglary.ask("P(Alarm John | Burglary=true)")
    assert (
        answer.p[2]
        == answer[True, False]
        == approx(posterior("Alarm", Burglary=True) * 0.1)
    )
    assert answer.best == {"Alarm": "true", "John": "true"}


@pytest.mark.parametrize(
    "true",
    [True, "true", "TRUE", 1, 1.0, numpy.True_, numpy.int8(1), numpy.str_("true")],
)
def test_a_value_may_have_any_fitting_type(burglary, posterior, true):
    assert burglary.ask("partial", {"John": true})[True] == approx(
        posterior("Burglary", John=True)
    )


@pytest.mark.parametrize("missing", [None, math.nan, numpy.float32("nan"), pandas.NA])
def test_a_missing_value_forgets_the_last_call(burglary, posterior, missing):
    burglary.ask("partial", {"John": True, "Mary": True})
    answer = burglary.ask("partial", {"John": True, "Mary": missing})
    assert answer[True] == approx(posterior("Burglary", John=True))


def test_a_row_of_pandas_is_a_case(burglary, posterior):
    row = pandas.DataFrame({"John": [True], "Mary": [False]}).iloc[0]
    assert burglary.ask("burgled", row)[True] == approx(
        posterior("Burglary", John=True, Mary=False)
    )


@pytest.mark.parametrize("weights", [[0, 2], (0.0, 0.5), numpy.array([0.0, 1.0])])
def test_a_list_is_soft_evidence(burglary, posterior, weights):
    answer = burglary.ask("unsure", {"John": True, "Mary": weights})
    assert answer[True] == approx(posterior("Burglary", John=True, Mary=True))


def test_marginals_are_the_same_on_every_call(burglary, posterior):
    found = [dict(burglary.marginals({"John": True})) for _ in range(3)]
    assert found[0] == found[1] == found[2]
    assert found[0]["Alarm"]["true"] == approx(posterior("Alarm", John=True))
    assert burglary.marginals({"Mary": True}).log10_evidence == approx(
        math.log10(posterior("Mary"))
    )


def test_what_is_set_from_outside_says_nothing_of_its_causes(burglary):
    found = burglary.marginals({"Alarm": True}, do=["Alarm"], only=["John", "Burglary"])
    assert {name: own["true"] for name, own in found.items()} == approx(
        {"Burglary": 0.001, "John": 0.9}
    )


def test_the_best_explanation(burglary, posterior):
    best = burglary.best(None, {"Burglary": True, "Earthquake": False})
    assert set(best.values.values()) == {"true", "false"}
    assert best.p == approx(0.94 * 0.9 * 0.7)


def test_a_real_has_a_mean_and_a_covariance():
    gauge = bp_lang.parse(GAUGE)
    answer = gauge.ask("P(X | Seen)", {"Seen": 5})
    assert (answer.mean[0], answer.covariance[0, 0]) == approx((1.8, 5.76))
    assert gauge.marginals({"Seen": 5.0})["X"] == approx({"mean": 1.8, "sd": 2.4})
    row = gauge.ask("P(X | Seen)", pandas.DataFrame({"Seen": [5.0]})).iloc[0]
    assert row.to_dict() == approx({"X mean": 1.8, "X sd": 2.4})


def test_an_estimate_says_that_it_is_one():
    shot = bp_lang.parse(
        """program Shot
        variables { Distance : real  Hit : bool }
        decomposition { P(Distance) P(Hit | Distance) }
        forms { P(Distance) = bell(mean = 0, sd = 4)  P(Hit | Distance) = chance(1 / (1 + exp(Distance))) }""",
        particles=2000,
    )
    answer = shot.ask("P(Hit)", approximate=True)
    # The distance is as likely to help as to hinder.
    assert answer[True] == approx(0.5, abs=5 * answer.estimate["standard_errors"][1])
    assert (
        not answer.exact
        and "exact=False" in repr(answer)
        and "not exact" in answer._repr_html_()
    )
    assert answer.estimate["particles"] == 2000
    rows = shot.ask(
        "P(Distance | Hit)", pandas.DataFrame({"Hit": [True]}), approximate=True
    )
    assert rows["exact"].tolist() == [False]
    with pytest.raises(bp_lang.Error):
        shot.ask("P(Hit)")


def test_the_oil_wildcatter_tests_first(model):
    # Raiffa's figures.
    advice = model("oil").choose("test")
    assert (advice.decision, advice.best) == ("Test", "true")
    assert advice.utility == approx({"false": 20, "true": 22.5})
    assert model("oil").solve()["expected_utility"] == approx(22.5)


def test_a_filter_carries_its_belief_and_a_copy_goes_its_own_way(model):
    # Russell and Norvig's figures.
    rain = model("umbrella").filter("track")
    assert rain.step({"Umbrella": True})[True] == approx(9 / 11)
    other = copy.copy(rain)
    with pytest.raises(bp_lang.Error):
        rain.step({"Umbrella": "maybe"})
    assert other.advance()[True] == approx(0.627, abs=1e-3)
    assert rain.step({"Umbrella": True})[True] == approx(0.883, abs=1e-3)


def test_a_filter_with_reals_is_a_kalman_filter():
    walk = bp_lang.parse("""program Walk
        variables { X, X_next, Seen : real }
        decomposition { P(X) P(X_next | X) P(Seen | X_next) }
        forms { P(X) = bell(mean = 0, sd = 1)  P(X_next | X) = bell(mean = X, sd = 1)  P(Seen | X_next) = bell(mean = X_next, sd = 1) }
        questions { track = filter P(X_next | Seen) carry X_next -> X }""").filter(
        "track"
    )
    assert walk.step({"Seen": 3}).mean == approx([2])
    assert copy.deepcopy(walk).step({"Seen": 10}).mean == approx([2 + 8 * 5 / 8])


def test_mistakes_carry_their_diagnostics(burglary):
    with pytest.raises(bp_lang.Error, match="did you mean `John`") as caught:
        burglary.ask("partial", {"Jon": True})
    assert caught.value.diagnostics[0].code == "bad-evidence"
    with pytest.raises(bp_lang.ImpossibleEvidence):
        bp_lang.parse(LAWN).marginals({"Rain": True, "Wet": False})
    with pytest.raises(TypeError, match="is given a dict"):
        burglary.ask("partial", {"John": {}})
    with pytest.raises(TypeError, match="declared order"):
        burglary.ask(
            "unsure", {"John": True, "Mary": pandas.Series({"true": 0.8, "false": 0.2})}
        )
    with pytest.raises(TypeError, match="episode"):
        burglary.ask("partial", {"John": True}, episode="game")
    with pytest.raises(ValueError, match="approximate"):
        burglary.ask("partial", {"John": True}, seconds=1)


def test_threads_may_share_a_program(burglary, posterior):
    def ask(number):
        known = {"John": number % 2 == 0, "Mary": number % 3 == 0}
        found = (
            burglary.ask("burgled", known)[True],
            burglary.marginals(known)["Burglary"]["true"],
        )
        return found == approx((posterior("Burglary", **known),) * 2)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(ask, range(200)))
