import numpy as np

from swaygraph import exposures
from swaygraph.models.registry import Recipe
from swaygraph.models.sidl.examples import balanced_examples
from swaygraph.snapshot import Community
from swaygraph.times import DAY, NEVER
from tests.helpers import town_snapshot


def test_each_user_has_as_many_negatives_as_positives(town):
    examples, tally = balanced_examples(town_snapshot(town).history(), seed=0)
    done = examples.adopted < NEVER
    for rows in (done, ~done):
        counts = np.bincount(examples.user[rows], minlength=len(tally.done))
        np.testing.assert_array_equal(counts, np.minimum(*tally))


def test_a_communitys_network_is_the_one_that_its_subgraph_alone_gives(town):
    whole = town_snapshot(town)
    members = whole.communities().loc[lambda labels: labels == 1].index
    inside = whole.history(Community(1)).users.index
    assert len(members) < len(inside) < len(town.users)
    part = town_snapshot(
        town,
        friends=town.friends[town.friends.isin(inside.tolist()).all(axis=1)],
        actions=town.actions[town.actions["user"].isin(inside)],
    )

    def logits(snapshot):
        history = snapshot.history()
        pairs = exposures.of_users(history, slice(0, history.n_users))
        pairs = pairs.take(history.users.index[pairs.user].isin(members))
        return Recipe.of("ifc-sidl").fit(snapshot, DAY).forecaster(snapshot).logits(pairs)

    assert logits(whole).std() > 0.05
    np.testing.assert_allclose(logits(part), logits(whole), atol=1e-4)
