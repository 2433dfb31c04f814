"""Nothing grows with the square of a user's friends, or reads a hub again and again."""

import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from swaygraph.history import exposures
from swaygraph.history.history import History, pair_codes
from swaygraph.models.cascades.cooccurrence import Cooccurrence, PastCascades
from swaygraph.models.cascades.network import PathNetwork
from swaygraph.models.cascades.timeline import Timeline
from swaygraph.models.classifier import Classifier
from swaygraph.models.leave_one_out import marginal_effects
from swaygraph.models.registry import Recipe
from swaygraph.models.sidl import signals
from swaygraph.models.sidl.community_counts import CommunityCounts
from swaygraph.models.sway import shared_items
from swaygraph.serving.explanations import causes
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import town_snapshot

FRIENDS = 5000
HORIZON = 30 * DAY


@pytest.fixture(scope="module")
def snapshot():
    """All of the hub's friends did `hit`. Each two are a community, with an item of their own."""
    number = np.arange(FRIENDS)
    friends = [f"u{n}" for n in number]
    items = ["hit"] * FRIENDS + [f"i{n // 2}" for n in number]
    minutes = np.random.default_rng(0).integers(0, 200_000, 2 * FRIENDS)
    times = pd.Timestamp("2025-01-01") + pd.to_timedelta(minutes, unit="m")
    return snapshot_of(
        friends=pd.DataFrame({"user": "hub", "friend": friends}),
        actions=pd.DataFrame({"user": friends * 2, "item": items, "time": times}),
        communities=pd.Series(number // 2, friends),
    )


def of_hub(history, *items):
    asked = pd.DataFrame({"user": "hub", "item": items})
    return exposures.of_pairs(history, *history.numbers(asked))


@pytest.mark.parametrize("name", ["friend-count", "ic-em", "cc-sidl", "cox"])
def test_a_hub_takes_less_memory_than_one_number_for_each_two_friends(snapshot, name):
    model = Recipe.of(name).fit(snapshot, HORIZON)
    forecaster, pair = model.forecaster(snapshot), of_hub(snapshot.history(), "hit")
    tracemalloc.start()
    try:
        edges = forecaster.edges(HORIZON)
        friends = causes(forecaster, pair, HORIZON).friends
        if isinstance(model, Classifier):
            model.classify(snapshot, pair)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * FRIENDS**2
    assert edges["probability"].between(0, 1).all()
    assert len(friends["user"]) == FRIENDS


def test_few_friends_are_all_left_out_and_very_many_are_sampled(snapshot):
    history, read = snapshot.history(), []
    worth = np.random.default_rng(0).uniform(1, 2, len(history.live))

    def total(pairs):
        read.append(len(pairs.tie))
        return pairs.total(worth[pairs.tie])

    pairs = of_hub(history, "i7", "hit")
    fall = marginal_effects(total, history, pairs, exact=500, seed=0)
    exact, sample = np.isclose(fall, worth[pairs.tie], rtol=1e-9), 500**2 // FRIENDS
    assert pairs.total(exact).tolist() == [2, sample]
    assert sum(read) < 500**2 + 2 * FRIENDS
    np.testing.assert_allclose(fall[~exact], fall[2:][exact[2:]].mean())
    np.testing.assert_array_equal(
        marginal_effects(total, history, pairs.take([1]), 500, seed=0), fall[2:]
    )
    assert (marginal_effects(total, history, pairs, 500, seed=1) != fall).any()


def test_the_peak_among_very_many_friends_includes_the_last(snapshot):
    model, history = Recipe.of("lt", {"time": "static"}).fit(snapshot, DAY), snapshot.history()
    model.state["tie"][:, 0] = 1e-4
    peak = model.classify(snapshot, of_hub(history, "hit", "i7"))
    np.testing.assert_allclose(peak, 1 - (1 - 1e-4) ** np.array([FRIENDS, 2]))


def test_jaccard_looks_up_only_the_quieter_ends_items(town):
    snapshot = town_snapshot(town)
    history = snapshot.history()
    with mock.patch.object(History, "adoption_time", wraps=history.adoption_time) as looked_up:
        Recipe.of("lt", {"estimate": "jaccard"}).fit(snapshot, DAY)
    done = np.diff(history.action_start)
    quieter = np.minimum(done[history.ties.source], done[history.ties.target])
    assert sum(len(call.args[0]) for call in looked_up.call_args_list) == quieter.sum()


def test_a_hub_is_shown_only_the_communities_that_did_the_item(snapshot):
    history = snapshot.history()
    group, pairs = snapshot.community_of(history), of_hub(history, "hit", "i1", "i2")
    group_counts = CommunityCounts(history, group, group)
    active = pair_codes(pairs.pair, group_counts.member_of[history.ties.source[pairs.tie]])
    assert np.bincount(group_counts.neighbours(pairs, active) >> 32).tolist() == [
        FRIENDS // 2,
        1,
        1,
    ]
    with mock.patch.object(signals, "CommunityCounts", wraps=CommunityCounts) as taken:
        for _ in range(2):
            assert (
                signals.community_nodes(history, pairs, group, group, "fraction").value == 1
            ).all()
    assert taken.call_count == 1


def test_path_reads_each_cascade_once_for_all_blocks_of_users(town):
    snapshot = town_snapshot(town)
    model = Recipe.of("path", {"epochs": 1, "memory": False}).fit(snapshot, DAY)
    forecaster, history = model.forecaster(snapshot), snapshot.history()
    blocks = [exposures.of_users(history, users) for users in exposures.user_blocks(history, 2000)]
    with mock.patch.object(
        PathNetwork, "read", autospec=True, side_effect=PathNetwork.read
    ) as read:
        remembered = [forecaster.score(pairs, DAY) for pairs in blocks]
    assert len(blocks) > 5
    assert sum(len(call.args[-1]) for call in read.call_args_list) == history.n_items + 1

    timeline, (user, item) = forecaster.timeline, (blocks[0].user, blocks[0].item)
    queries = timeline.at_present(np.append(user, 0), np.append(item, item[0]))
    queries.seen[-1] = 0  # one query about the past, so that all are read afresh
    afresh = forecaster.hazard(queries, np.full(len(queries.user), DAY))[:-1]
    is_open = forecaster.open_days(blocks[0], DAY) == 1
    np.testing.assert_allclose(np.exp(remembered[0])[is_open], afresh[is_open], rtol=1e-4)


def test_paths_memory_credits_only_those_asked_about(town):
    timeline = Timeline(town_snapshot(town).history())
    keys, walks = np.sort(timeline.history.user_keys), []
    memory = Cooccurrence(PastCascades.of(timeline, keys), keys, timeline)
    items, fresh = np.arange(timeline.history.n_items), memory._fresh_walk
    memory._fresh_walk = lambda asked: walks.append(fresh(asked)) or walks[-1]
    memory.features(timeline.at_present(np.full(len(items), 7), items))
    assert np.flatnonzero(walks[0].touched).tolist() == [7]


@pytest.mark.parametrize("ends", [(0, 1), (1, 0)])
def test_what_a_tie_has_in_common_costs_little_when_one_end_did_everything(monkeypatch, ends):
    class Counted(np.ndarray):
        reads = 0

        def __getitem__(self, key):
            Counted.reads += 1
            return super().__getitem__(key)

    item = np.append(np.arange(10, 20_000, 2), [0, 10, 5001, 7000, 19_998, 30_000])
    start, (source, target) = np.array([0, len(item) - 6, len(item)]), np.array([ends]).T
    monkeypatch.setattr(shared_items, "prefetch", lambda *_: None)
    _, theirs, mine = shared_items._in_common.py_func(source, target, item.view(Counted), start)
    assert item[theirs].tolist() == item[mine].tolist() == [10, 7000, 19_998]
    assert Counted.reads < 50
