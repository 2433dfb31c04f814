"""Dividing the work into tasks changes no answer."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swaygraph.history import exposures
from swaygraph.history.shards import divide
from swaygraph.history.workers import Workers
from swaygraph.models.registry import MODELS, Recipe, model_class
from swaygraph.scoring import candidates, sharded
from swaygraph.scoring.batch import predict_all
from swaygraph.times import DAY
from tests.helpers import table, town_snapshot

HORIZON = 30 * DAY
SEPARABLE = ["l-sidl", "ic-sidl", "ifc-sidl"]
QUICKEST = {"epochs": 1, "sample": 1000, "windows": 1}


class Recording(Workers):
    """It notes each subgraph's size, and may read them from another snapshot."""

    def __init__(self, other=None):
        self.sizes, self._other = [], other

    def reader(self, history):
        read = super().reader(self._other.history() if self._other else history)

        def noted(users):
            self.sizes.append((found := read(users)).n_users)
            return found

        return noted


def answers(model, snapshot, workers):
    forecaster, communities = model.forecaster(snapshot), snapshot.communities()
    users, influences, forecasts = predict_all(
        forecaster, HORIZON, snapshot.everyone, communities, workers
    ).whole()
    return users, influences, forecasts.sort_values(["user", "item"], ignore_index=True)


@pytest.fixture(scope="module")
def snapshot(town):
    """With a star who only is followed, and a loner who only acts."""
    follows = table(f"follower,followee\n{town.users['user'][0]},star")
    actions = pd.concat([town.actions, town.actions[:2].assign(user="loner")])
    return town_snapshot(town, follows=follows, actions=actions, as_of="2025-04-01T00:00:00Z")


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(-1, 4)), max_size=30), st.booleans())
def test_every_user_is_in_one_shard(rows, whole):
    cost, label = np.array(rows, dtype=np.int64).reshape(-1, 2).T
    shards = divide(cost, label, 12, whole_labels=whole)
    assert sorted(np.concatenate(shards)) == list(range(len(rows)))
    if whole:
        assert sum(len(set(label[users])) for users in shards) == len(set(label))
    else:
        assert all(cost[users].sum() < 12 + 9 for users in shards)


@pytest.mark.parametrize("name", SEPARABLE)
def test_subgraphs_give_the_answers_of_the_whole_graph(snapshot, name, monkeypatch):
    recipe, kind, workers = Recipe.of(name, {"epochs": 1}), model_class(name), Recording()
    monkeypatch.setattr(candidates, "TRENDING", 3)  # which leaves events for the invited
    monkeypatch.setattr(kind, "exposures_per_task", 5000)
    monkeypatch.setattr(sharded, "PAIRS_PER_TASK", 5000)
    monkeypatch.setattr(snapshot, "workers", workers)
    model = recipe.fit(snapshot, HORIZON)
    trained = len(workers.sizes)
    found = answers(model, snapshot, workers)
    assert 1 < trained < len(workers.sizes) - 1
    assert max(workers.sizes) < snapshot.history().n_users

    monkeypatch.setattr(kind, "separable", False)
    whole = recipe.fit(snapshot, HORIZON).state
    assert whole.keys() == model.state.keys()
    for column, values in model.state.items():
        if values.dtype.kind == "f":
            np.testing.assert_allclose(values, whole[column], atol=1e-3)
        else:
            np.testing.assert_equal(values, whole[column])
    for part, expected in zip(found, answers(model, snapshot, Workers()), strict=True):
        pd.testing.assert_frame_equal(part, expected, rtol=1e-4, atol=1e-7)


def test_a_graph_that_changes_meanwhile_misplaces_no_answer(town, snapshot):
    first, *_, last = sorted(town.users["user"])
    changed = town_snapshot(
        town,
        as_of="2025-04-01T00:00:00Z",
        friends=pd.concat(
            [town.friends[town.friends.ne(first).all(axis=1)], table(f"user,friend\n!new,{last}")]
        ),
        actions=pd.concat([town.actions, town.actions[:1].assign(user="!new", item="!new")]),
    )
    model = Recipe.of("ifc-sidl", {"epochs": 1}).fit(snapshot, HORIZON)
    before, after = (answers(model, snapshot, Recording(seen)) for seen in (snapshot, changed))
    assert "!new" not in set(after[2]["item"])
    kept = before[1][["source", "target"]].ne(first).all(axis=1)
    tallies = ["source", "target", "exposures", "adoptions"]
    pd.testing.assert_frame_equal(after[1].loc[kept, tallies], before[1].loc[kept, tallies])
    assert after[1].loc[~kept, "exposures"].sum() == 0 < before[1].loc[~kept, "exposures"].sum()


class Sharing(Workers):
    """As on a cluster, tasks get a copy, whose arrays they share and so must leave as they are."""

    count = 3

    def map(self, work, shared, tasks):
        buffers = []
        outline = pickle.dumps(shared, protocol=5, buffer_callback=buffers.append)
        copies = [bytearray(buffer.raw()) for buffer in buffers]
        results = [work(pickle.loads(outline, buffers=copies), task) for task in tasks]
        assert len(results) > 1
        assert copies == [buffer.raw().tobytes() for buffer in buffers]
        return iter(results)


@pytest.mark.parametrize("name", [name for name in MODELS if name not in SEPARABLE])
def test_any_other_forecaster_can_be_shared(snapshot, name, monkeypatch):
    known = model_class(name).config_type.model_fields
    settings = {key: value for key, value in QUICKEST.items() if key in known}
    model = Recipe.of(name, settings).fit(snapshot, HORIZON)
    monkeypatch.setattr(exposures.user_blocks, "__defaults__", (10_000, 1))
    shared, alone = (answers(model, snapshot, workers) for workers in (Sharing(), Workers()))
    for part, expected in zip(shared, alone, strict=True):
        pd.testing.assert_frame_equal(part, expected, check_exact=True)
