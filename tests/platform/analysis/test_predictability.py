import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from swaygraph.analysis.predictability import predictability
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import town_snapshot


def test_it_agrees_with_the_slow_way(town):
    found = predictability(town_snapshot(town).history()).set_index("user")
    done = pd.crosstab(town.actions["user"], town.actions["item"]) > 0
    assert set(found.index) == set(done.index)
    both_ways = pd.concat([town.friends, town.friends.set_axis(["friend", "user"], axis="columns")])
    for user in done.index[:25]:
        friends = both_ways.loc[both_ways["user"] == user, "friend"]
        votes, did = done.reindex(friends, fill_value=False).sum(), done.loc[user]
        # The expected hits among ten guesses, with equal votes drawn by lot.
        chance_of_guess = (11 - votes.rank(method="min", ascending=False)).clip(lower=0)
        chance_of_guess = (chance_of_guess / votes.map(votes.value_counts())).clip(upper=1)
        expected = {
            "friends": len(friends),
            "actions": did.sum(),
            "shared": (votes[did] > 0).mean(),
            "hit_rate": chance_of_guess[did].sum() / 10,
            "by_chance": did.mean(),
            "auc": roc_auc_score(did, votes),
        }
        assert found.loc[user, list(expected)].to_dict() == pytest.approx(expected)


def test_a_copycat_comes_first_and_strangers_are_not_predictable():
    random = np.random.default_rng(0)
    actions = pd.DataFrame({"user": np.arange(9000) % 300, "item": random.integers(200, size=9000)})
    copies = actions[actions["user"] == 0].assign(user=300)
    friends = pd.DataFrame({"user": np.arange(1, 301), "friend": [*range(2, 300), 1, 0]})
    history = snapshot_of(friends=friends, actions=pd.concat([actions, copies])).history()
    found = predictability(history)
    assert set(found["user"][:2]) == {"0", "300"}
    assert found["auc"][:2].tolist() == [1, 1]
    assert (found["auc_low"][2:] > 0.5).mean() <= 0.05
