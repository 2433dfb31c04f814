from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from swaygraph.spread import selection
from swaygraph.spread.coverage import ReachableSets, Sampler
from swaygraph.spread.network import Network
from swaygraph.spread.reach import reach
from swaygraph.spread.selection import TARGET, choose_seeds

USERS, TIES = 6, 10


def tiny(seed, anyway=False):
    """With cycles, a sure tie, and weak ones beside strong ones."""
    rng = np.random.default_rng(seed)
    source, target = rng.permutation(np.argwhere(~np.eye(USERS, dtype=bool)))[:TIES].T
    probability = np.append(rng.random(TIES - 1) ** 2, 1.0)
    return Network(source, target, probability, anyway * rng.random(USERS) ** 3)


def exact_chances(network, seeds=(), accept_rate=1.0):
    """Each user's chance of coming, over every world of ties that fire and ties that do not."""
    fires = np.array(list(product([False, True], repeat=len(network.source))))
    weight = np.where(fires, network.probability, 1 - network.probability).prod(axis=1)
    reaches = np.tile(np.eye(network.size), (len(fires), 1, 1))
    reaches[:, network.source, network.target] = fires
    reaches = np.linalg.matrix_power(reaches, network.size) > 0
    stays = (1 - network.own) * (1 - accept_rate * np.isin(range(network.size), seeds))
    return weight @ (1 - np.where(reaches, stays[:, None], 1).prod(axis=1))


def exact(network, seeds, accept_rate=1.0):
    return (exact_chances(network, seeds, accept_rate) - exact_chances(network)).sum()


def sparse(users=2_000, probability=0.05):
    rng = np.random.default_rng(0)
    source, target = (users * rng.random((2, 8 * users)) ** 2).astype(int)
    return Network(source, target, 2 * probability * rng.random(len(source)), np.zeros(users))


CASES = pytest.mark.parametrize(
    ("seed", "anyway", "rate"), [(n, *case) for n in range(4) for case in ((False, 1), (True, 0.3))]
)


@CASES
def test_both_directions_agree_with_exact_enumeration(seed, anyway, rate):
    network, seeds = tiny(seed, anyway), np.array([4, 0, 3])
    truth = [exact(network, seeds[: n + 1], rate) for n in range(3)]
    np.testing.assert_allclose(reach(network, seeds, rate, 400_000)["spread"], truth, atol=0.012)
    sampler = Sampler(network, np.isin(range(USERS), seeds), (seed, 0), None)
    assert USERS * sampler.covered(600_000, rate) / 600_000 == pytest.approx(truth[-1], abs=0.012)


@CASES
def test_seeds_match_exact_greedy_and_the_guarantee_is_true(seed, anyway, rate):
    network, eligible = tiny(seed, anyway), np.arange(USERS) != seed
    seeds, guarantee = choose_seeds(network, 2, eligible, rate, seed)
    allowed = np.flatnonzero(eligible)
    pairs = {pair: exact(network, pair, rate) for pair in combinations(allowed, 2)}
    first = max(allowed, key=lambda user: exact(network, [user], rate))
    found = pairs[tuple(sorted(seeds))]
    assert found >= 0.98 * max(spread for pair, spread in pairs.items() if first in pair)
    assert TARGET <= guarantee <= found / max(pairs.values())


def test_each_of_a_hubs_ties_fires_at_its_own_rate():
    probability = np.append(np.geomspace(0.002, 0.9, 39), 1.0)[::-1]
    star = Network(np.arange(1, 41), np.zeros(40, int), probability, np.zeros(41))
    parts = Sampler(star, np.ones(41, bool), (0, 0), None).draw(range(41 * 20_000))
    fired = np.bincount(np.concatenate([members for _, members, _, _ in parts]))[1:] / 20_000
    assert (abs(fired - probability) <= 4 * np.sqrt(probability * (1 - probability) / 20_000)).all()


def test_the_interval_covers_the_spread_at_its_rate():
    network, seeds = tiny(1, anyway=True), np.array([0, 2])
    truth = exact(network, seeds, 0.5)
    found = pd.concat(reach(network, seeds, 0.5, 500, seed, 1).tail(1) for seed in range(300))
    assert 0.92 < ((found["low"] <= truth) & (truth <= found["high"])).mean() < 0.98


def test_a_forecast_is_not_counted_again_as_it_spreads():
    chain = Network(np.array([0, 1, 3]), np.array([1, 2, 2]), np.full(3, 0.5), np.zeros(4))
    forecast = np.array([0.4, 0.3, 0.35, 0.2])
    np.testing.assert_allclose(exact_chances(chain.expecting(forecast)), forecast)


def test_a_hub_who_comes_anyway_is_not_worth_inviting():
    source, target = np.repeat([0, 1], [6, 3]), np.arange(2, 11)
    network = Network(source, target, np.full(9, 0.8), np.zeros(11))
    assert choose_seeds(network, 1).seeds.tolist() == [0]
    keen = network.expecting(np.where(np.arange(11) == 0, 0.95, 0))
    assert choose_seeds(keen, 1, accept_rate=0.2).seeds.tolist() == [1]


def test_those_who_cannot_be_invited_still_pass_influence_on():
    network = Network(np.array([0, 1, 1, 4]), np.array([1, 2, 3, 5]), np.ones(4), np.zeros(6))
    assert choose_seeds(network, 2, np.arange(6) != 1).seeds.tolist() == [0, 4]
    assert sorted(choose_seeds(network, 9, np.arange(6) > 2).seeds) == [3, 4, 5]


def test_the_seed_alone_decides_the_result():
    network = sparse(300).expecting(np.full(300, 0.02))

    def result(seed, threads):
        seeds, guarantee = choose_seeds(network, 5, None, 0.5, seed, threads)
        return seeds.tolist(), guarantee, reach(network, seeds, 0.5, 999, seed, threads).to_dict()

    assert result(7, 1) == result(7, 3) != result(8, 1)


def test_at_its_limit_sampling_stops_and_promises_less(monkeypatch):
    network, held, cover = sparse(), [], ReachableSets.cover
    unhurried = choose_seeds(network, 20).guarantee
    monkeypatch.setattr(selection, "MOST_HELD", 5_000)
    monkeypatch.setattr(
        ReachableSets, "cover", lambda pool, *a: held.append(pool.held) or cover(pool, *a)
    )
    assert choose_seeds(network, 20).guarantee < TARGET < unhurried
    assert max(held) < 6_000


def test_with_no_ties_each_seed_brings_only_themselves():
    nobody = pd.DataFrame({"source": ["a"], "target": ["gone"], "probability": [0.5]})
    network = Network.among(pd.Index(["a", "b", "c"]), nobody)
    assert reach(network, choose_seeds(network, 2).seeds)["spread"].tolist() == [1, 2]


def slow_timed_spread(network, seeds, accept_rate, runs=40_000):
    """Shortest paths in drawn worlds. A link fires as often as a Poisson draw says."""
    rng = np.random.default_rng(0)

    def soonest(probability, delays):
        fired = rng.poisson(-np.log1p(-probability), (runs, len(probability)))
        return np.where(np.arange(6)[:, None, None] < fired, delays, np.inf).min(axis=0)

    def come(times):
        for _ in range(USERS):
            for tie, (source, target) in enumerate(
                zip(network.source, network.target, strict=True)
            ):
                times[:, target] = np.minimum(times[:, target], times[:, source] + takes[:, tie])
        return (times < 1).sum(axis=1)

    takes = soonest(
        network.probability, network.delay * np.exp(rng.logistic(0, 0.5, (6, runs, TIES)))
    )
    own = soonest(network.own, rng.random((6, runs, USERS)))
    accepts = np.isin(range(USERS), seeds) & (rng.random(own.shape) < accept_rate)
    return (come(np.where(accepts, 0, own)) - come(own)).mean()


@pytest.mark.parametrize("seed", range(3))
def test_only_those_who_come_before_the_closing_count(seed):
    network, seeds = tiny(seed, anyway=True), np.array([4, 0, 3])
    network = replace(network, probability=0.8 * network.probability)
    timed = replace(network, delay=np.geomspace(0.05, 2, TIES))
    truth = pytest.approx(slow_timed_spread(timed, seeds, 0.6), abs=0.025)
    assert reach(timed, seeds, 0.6)["spread"].iloc[-1] == truth != exact(network, seeds, 0.6)
    sampler = Sampler(timed, np.isin(range(USERS), seeds), (seed, 0), None)
    assert USERS * sampler.covered(300_000, 0.6) / 300_000 == truth


def star(size, **columns):
    users = pd.Index(np.arange(size + 1).astype(str))
    return users, pd.DataFrame({"source": "0", "target": users[1:], "probability": 0.1, **columns})


def test_close_to_the_date_a_friend_who_goes_along_beats_slow_followers():
    users, ties = star(20, delay=10.0, together=0.0)
    ties.loc[0, ["source", "target", "together"]] = "1", "2", 0.5
    for days, best in ((None, 0), (60, 0), (1, 1)):
        assert choose_seeds(Network.among(users, ties, days), 1).seeds.tolist() == [best]
    # The forecast's part that the cascade brings about in time is not counted twice, or lost.
    network = Network.among(users, ties[1:], 10).expecting(np.append(0.2, np.full(20, 0.01)))
    assert reach(network, np.arange(21))["spread"].iloc[-1] == pytest.approx(21 - 0.4, abs=0.01)


def test_no_more_come_than_there_are_seats():
    network = Network.among(*star(100))
    assert reach(network, np.array([0]), seats=3).loc[
        0, ["spread", "high"]
    ].tolist() == pytest.approx([3, 3], abs=0.01)
    assert reach(network.expecting(np.full(101, 0.5)), np.array([0]), seats=20).at[0, "high"] == 0


def test_the_interval_carries_the_ties_errors_and_what_they_share():
    def width(network):
        spread, low, high = reach(network, np.array([0])).loc[0, ["spread", "low", "high"]]
        assert low < spread < high
        return np.log(high / low) / (2 * 1.96)

    def with_error(error):
        strength = -np.log(0.9) * np.exp(1.645 * error - error**2 / 2)
        return Network.among(*star(400, high=-np.expm1(-strength)))

    assert width(with_error(0)) < 0.01
    # Were the 400 errors independent, they would leave 0.02.
    assert width(with_error(0.4)) == pytest.approx(0.2, rel=0.3)
    assert width(with_error(0).with_shared_error(np.exp(1.96 * 0.1))) == pytest.approx(
        0.1, rel=0.15
    )
