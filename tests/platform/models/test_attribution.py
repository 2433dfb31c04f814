from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from benchmarks.confounders import CONFOUNDERS, placebo, town
from benchmarks.influence import true_ties
from swaygraph.evaluation.shuffle import run_shuffle_test, shuffled
from swaygraph.models.calibration import Calibration
from swaygraph.models.sway.attribution import Attribution
from swaygraph.models.sway.confounders.pair_rates import RATES, PairRates
from swaygraph.models.sway.neighborhoods import Neighborhoods
from swaygraph.times import DAY, HOUR
from swaygraph_loaders.frames import snapshot_of

USERS = 720


@cache
def world_of(*confounders, **options):
    return town(confounders, users=USERS, seed=3, **options)


def snapshot(world):
    return snapshot_of(**world.tables, communities={user: user // 60 for user in range(USERS)})


def attributed(world, **options):
    """The estimated and the true ties."""
    seen = snapshot(world)
    edges = Attribution.learned(Neighborhoods.of(seen), **options).estimates().edges()
    return edges, true_ties(world, seen)


@pytest.mark.parametrize(
    "confounders", [*([name] for name in CONFOUNDERS), [*CONFOUNDERS]], ids=str
)
def test_what_only_looks_like_influence_gets_no_credit(confounders):
    edges, _ = attributed(world_of(*confounders))
    assert edges["probability"].mean() < 0.003
    assert (edges["low"] > 0.002).mean() < 0.02


def test_influence_is_found_among_all_the_confounders():
    edges, true = attributed(world_of(*CONFOUNDERS, influence=1))
    assert edges["probability"].mean() == pytest.approx(true["probability"].mean(), rel=0.2)
    assert edges["probability"].corr(true["probability"]) > 0.6
    real = true["probability"] > 0
    assert 0.85 < true["probability"].between(edges["low"], edges["high"])[real].mean() < 0.96


def test_going_together_is_found_and_is_the_same_both_ways():
    world = world_of("outings")
    edges, true = attributed(world)
    assert edges["together"].corr(true["together"]) > 0.85
    # It is lower, since a companion brings no further companion in this world.
    assert 0.7 < edges["together"].mean() / true["together"].mean() < 1.1
    assert (
        edges["together"] == edges["together"].to_numpy()[snapshot(world).history().reverse]
    ).all()


@pytest.mark.parametrize("delay", [0.02, 20])
def test_how_long_influence_takes_is_learned(delay):
    edges, true = attributed(world_of(influence=1, delay=delay))
    assert edges["probability"].mean() == pytest.approx(true["probability"].mean(), rel=0.25)
    assert edges["probability"].corr(true["probability"], method="spearman") > 0.55
    assert delay / 2 < edges["delay"].median() < delay * 1.5


def test_long_delays_are_not_extrapolated_from_events_that_soon_close(data):
    tables = {name: data / f"meetup/{name}.csv.gz" for name in ("items", "actions")}
    history = snapshot_of(**tables, settings={"ties": {"derive": ["co-attendance"]}}).history()
    dealt = shuffled(history, np.random.default_rng(100))
    found = Attribution.learned(Neighborhoods(dealt, np.zeros(history.n_users, int)))
    assert found.estimates().edges()["probability"].mean() < 0.025


def test_a_setting_overrules_the_data_on_fast_follows():
    fast, _ = attributed(world_of(influence=1, delay=0.02), fast_follows="together")
    assert fast["together"].mean() > 5 * fast["probability"].mean()
    outings, _ = attributed(world_of("outings"), fast_follows="one-way")
    assert outings["probability"].mean() > 5 * outings["together"].mean()


def test_a_follow_at_once_keeps_its_direction_along_a_one_way_tie():
    world = world_of()
    world = replace(world, ties=world.ties.query("source < target"))
    rng = np.random.default_rng(0)
    rows = world.friends_too(rng, np.full(len(world.ties), 0.03))
    edges, _ = attributed(
        world.doing(rows.assign(day=rows["day"] + rng.exponential(0.01, len(rows))))
    )
    assert edges["probability"].mean() == pytest.approx(0.03, rel=0.25)


def test_on_one_date_nobody_is_seen_to_lead_and_nothing_is_lost():
    edges, true = attributed(replace(world_of(influence=1, delay=0.5), dates_only=True))
    both = edges["probability"] + edges["together"]
    assert both.mean() == pytest.approx(true["probability"].mean(), rel=0.25)
    assert edges["together"].mean() > both.mean() / 4


@pytest.mark.parametrize(("unit", "step"), [("s", 1000), ("h", HOUR), ("D", DAY), ("M", 31 * DAY)])
def test_a_logs_clock_is_read_off_its_times(town, unit, step):
    time = town.actions["time"].dt.tz_localize(None).dt.to_period(unit).dt.start_time
    local = time.dt.tz_localize("Europe/Rome", ambiguous=True, nonexistent="shift_forward")
    history = snapshot_of(actions=town.actions.assign(time=local)).history()
    assert history.resolution == pytest.approx(step, rel=0.04)


def test_a_tie_with_no_evidence_has_no_lower_bound():
    world = world_of(influence=1)
    edges, true = attributed(world)
    log, history = world.log, snapshot(world).history()
    both = world.ties.merge(log, left_on="source", right_on="user").merge(
        log, left_on=["target", "item"], right_on=["user", "item"]
    )
    followed = pd.MultiIndex.from_frame(both.query("day_y > day_x")[["source", "target"]])
    ends = [history.users.index[end].astype(int) for end in history.ties[:2]]
    never = ~pd.MultiIndex.from_arrays(ends).isin(followed)
    assert never.mean() > 0.1
    assert (edges["low"][never] == 0).all()
    assert (edges["low"][true["probability"] > 0.15] > 0).mean() > 0.9


def test_a_pairs_rate_equals_the_plain_sum():
    prior, odds = np.full(len(RATES), 1 / len(RATES)), np.array([40.0, 3.0])
    rates = PairRates(np.array([1, 1]), 2, prior)
    rates.update(prior, np.array([10.0, 20.0]), odds)

    def mean(tries, odds):
        weights = np.exp(-RATES * tries) * np.prod(1 + np.outer(RATES, odds), axis=1)
        return np.average(RATES, weights=weights)

    np.testing.assert_allclose(rates.mean, [mean(10, []), mean(20, odds)])
    np.testing.assert_allclose(rates.without, [mean(20, odds[1:]), mean(20, odds[:1])])


def test_the_placebo_tells_influence_from_its_shuffle_on_a_sample_too(monkeypatch):
    monkeypatch.setattr("swaygraph.evaluation.shuffle._SAMPLE", 20_000)
    world = world_of(influence=1)
    found = run_shuffle_test(snapshot(world), shuffles=1)
    assert found.sign_of_influence
    assert found.mean_probability == pytest.approx(0.03, rel=0.35)
    dealt = placebo(world, np.random.default_rng(0))
    assert not run_shuffle_test(snapshot(dealt), shuffles=1).sign_of_influence


def test_scaling_ranked_edges_keeps_their_order_and_gives_the_mean():
    ranked = np.append(np.random.default_rng(0).lognormal(-8, 1, 99), 0)
    scaled = Calibration().with_mean_edge(ranked, 0.04).edges(ranked)
    assert scaled.mean() == pytest.approx(0.04)
    assert (scaled.argsort() == ranked.argsort()).all()
