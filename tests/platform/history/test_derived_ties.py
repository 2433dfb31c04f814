import numpy as np
import pandas as pd
import pytest

from swaygraph.history import exposures
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import day, table


def derived(evidence, as_of=None, **tables):
    return snapshot_of(as_of=as_of, settings={"ties": {"derive": evidence}}, **tables).history()


def ties(history):
    ids, (source, target, since, _) = history.users.index, history.ties
    return dict(zip(zip(ids[source], ids[target], strict=True), since.tolist(), strict=True))


def exposed_items(history):
    pairs = exposures.of_users(history, slice(0, history.n_users))
    return set(history.items.index[pairs.item])


@pytest.mark.parametrize("bought_on", [1, 3])
def test_the_item_of_the_invitation_that_made_a_tie_exposes_nobody(bought_on):
    history = derived(
        "interactions",
        interactions=table("user,other,item,time\na,b,gig,2024-01-02\nb,a,play,2024-01-08"),
        actions=table(
            f"user,item,time\na,gig,2024-01-0{bought_on}\nb,gig,2024-01-05\nb,play,2024-01-07"
        ),
    )
    assert ties(history) == dict.fromkeys([("a", "b"), ("b", "a")], day(max(bought_on, 2)) + 1)
    assert exposed_items(history) == {"play"}


def test_an_interaction_does_not_revive_a_friendship_or_count_before_it_happens():
    tables = {
        "friends": table("user,friend,until\na,b,2024-01-03"),
        "interactions": table("user,other,time\na,b,2024-01-02\na,c,2024-01-09"),
    }
    assert derived("interactions", "2024-01-05", **tables).live.tolist() == [False, False]
    assert derived("interactions", "2024-01-10", **tables).live.sum() == 2


def crowd(seed, users=300, items=200):
    """People choose independently, some far more often than others. Everyone does item 0."""
    rng = np.random.default_rng(seed)
    chance = 0.03 * rng.lognormal(0, 0.8, (users, 1)) * rng.lognormal(0, 0.5, items)
    chance[:, 0] = chance[0] = 1
    user, item = np.nonzero(rng.random(chance.shape) < chance)
    time = pd.to_datetime(day(1) + item * DAY, unit="ms")
    return pd.DataFrame({"user": user.astype(str), "item": item, "time": time})


def test_companions_are_tied_from_when_chance_fails_and_strangers_are_not():
    others = crowd(0)
    outings = others[others["item"] % 20 == 5].drop_duplicates("item")
    actions = pd.concat([others, outings.assign(user="ann"), outings.assign(user="bob")])
    history = derived("co-attendance", actions=actions)
    since = ties(history)["ann", "bob"]
    assert len(history.ties.source) <= 0.05 * history.n_users
    assert 3 <= (outings["time"] < pd.to_datetime(since, unit="ms")).sum() < len(outings)
    for as_of, known in ((since - 1, False), (since + DAY, True)):
        then = derived("co-attendance", pd.to_datetime(as_of, unit="ms"), actions=actions)
        assert (ties(then).get(("ann", "bob")) == since) == known


def test_a_log_with_nothing_in_it_gives_no_ties():
    history = derived(["interactions", "co-attendance"], actions=table("user,item\na,x"))
    assert ties(history) == {}
