from dataclasses import replace
from pathlib import Path

import pytest

from swaygraph.runs.artifact import Run
from swaygraph.runs.cautions import cautions
from swaygraph.views.report import render_within_limit
from swaygraph.views.verdict import against_rules, on_influence, on_past_forecasts


def run(auc=0.9, adopters=1000, precision=0.1, ratio=1.0, model="sway"):
    rules = {"popularity": 0.7, "recommender": 0.85}
    metrics = {"auc": auc, "adopters": adopters, "average_precision": precision}
    return Run(
        *(Path(), 1, model, 0, 1, 0),
        metrics=metrics | {"predicted_over_observed": ratio},
        baselines={name: {"auc": a, "average_precision": 0.05} for name, a in rules.items()},
        reliability=[],
    )


@pytest.mark.parametrize(
    ("given", "tone", "answer"),
    [
        ({}, "good", "Yes"),
        ({"auc": 0.46}, "bad", "no better than a guess"),
        ({"auc": 0.8}, "bad", "a simple rule does better"),
        ({"auc": 0.86}, "mixed", "beat some"),
        ({"auc": 0.78, "adopters": 50}, "mixed", "too close to call"),
        ({"auc": 0.91, "adopters": 12}, "unknown", "Too little happened"),
        ({"precision": 0.01}, "mixed", "In part"),
        ({"ratio": 2.0}, "mixed", "ran high"),
        ({"auc": 0.85, "model": "recommender"}, "good", "Yes"),
    ],
)
def test_a_model_gets_the_words_that_it_earned(given, tone, answer):
    found = against_rules(run(**given))
    assert found.tone == tone
    assert answer in found.answer
    assert ("%" in found.reason) == (tone != "unknown")


def test_influence_is_claimed_only_with_a_sign_of_it():
    def tone(**fields):
        return on_influence(replace(run(), **fields)).tone

    assert tone(verdict="Words.", placebo={"sign_of_influence": 1.0}) == "good"
    assert tone(verdict="Words.", placebo={"sign_of_influence": 0.0}) == "mixed"
    assert tone() == tone(inputs={"ties": 0.0}) == "unknown"


@pytest.mark.parametrize(
    ("expected", "came_true", "tone"),
    [(200, 190, "good"), (200, 90, "bad"), (200, 400, "mixed"), (3, 1, "unknown")],
)
def test_the_latest_score_with_no_outage_is_the_one_told(expected, came_true, tone):
    past = {"run": 4, "as_of": 0, "forecasts": 900, "expected": expected, "came_true": came_true}
    scores = [past | {"state": "outage", "came_true": 0}, past | {"state": "final"}]
    found = on_past_forecasts(scores)
    assert found.tone == tone
    assert f"expected {expected} of them to come true, and {came_true} did" in found.reason
    assert on_past_forecasts(scores[:1]).tone == "unknown"


def test_each_caution_is_given_once():
    assert list(cautions(run())) == []
    doubtful = replace(
        run(adopters=12), objections=["Stale."], doubts=["Imported.", "Stale."], inputs={"bots": 2}
    )
    said = " ".join(cautions(doubtful))
    for words in ("gate. Stale.", "Stale", "Imported", "Too little", "implausibly active: 2"):
        assert said.count(words) == 1


def test_fewer_people_get_a_page_until_the_file_fits():
    page = render_within_limit(lambda people: {"people": people, "names": "x" * 1100 * people})
    assert len(page) < 10_000_000
    assert '"people":7000' in page
