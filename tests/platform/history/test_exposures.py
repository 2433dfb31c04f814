import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from swaygraph.history import exposures
from swaygraph.history.exposures import Pairs
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import town_snapshot

users, items = st.sampled_from("abcde"), st.sampled_from("wxyz")
days = st.integers(1, 6).map(lambda number: f"2024-01-0{number}")
periods = st.sampled_from([(None, None), ("2024-01-03", None), (None, "2024-01-04")])


@st.composite
def histories(draw):
    follows = [(a, b, *when) for a, b, when in draw(st.lists(st.tuples(users, users, periods)))]
    actions = draw(st.lists(st.tuples(users, items, days), max_size=25))
    return snapshot_of(
        follows=pd.DataFrame(follows, columns=["follower", "followee", "since", "until"]),
        actions=pd.DataFrame(actions, columns=["user", "item", "time"]),
        items=pd.DataFrame({"item": ["z"], "closes_at": ["2024-01-04"]}),
        as_of="2024-02-01",
    ).history()


def obvious(history, equal_times):
    did = {(user, item): time for user, item, time in zip(*history.actions, strict=True)}
    for tie, (source, target, since, until) in enumerate(zip(*history.ties, strict=True)):
        for (friend, item), time in did.items():
            own = did.get((target, item), np.inf)
            first = time <= own if equal_times else time < own and time < history.closes[item]
            if friend == source and since <= time < until and first:
                yield target, item, tie, time


def listed(pairs):
    columns = pairs.user[pairs.pair], pairs.item[pairs.pair], pairs.tie, pairs.time
    return sorted(zip(*columns, strict=True))


@given(histories(), st.booleans(), st.sampled_from([1, 5, 1000]))
def test_blocks_hold_each_exposure_once(history, equal_times, size):
    blocks = exposures.user_blocks(history, size)
    found = Pairs.concat([exposures.of_users(history, b, equal_times=equal_times) for b in blocks])
    assert listed(found) == sorted(obvious(history, equal_times))
    assert len(set(zip(found.user, found.item, strict=True))) == len(found)
    np.testing.assert_equal(found.adopted, history.adoption_time(found.user, found.item))


@given(histories())
def test_looking_up_all_pairs_finds_the_same(history):
    user, item = np.mgrid[-1 : history.n_users, -1 : history.n_items].reshape(2, -1)
    assert listed(exposures.of_pairs(history, user, item)) == sorted(obvious(history, False))


def test_without_each_leaves_out_one_exposure_a_row(town):
    pairs = exposures.of_users(town_snapshot(town).history(), slice(0, 5))
    without = pairs.without_each(np.arange(len(pairs.tie)))
    assert pairs.count.max() > 2
    for row, pair in enumerate(pairs.pair):
        others = set(pairs.take([pair]).tie) - {pairs.tie[row]}
        assert set(without.take([row]).tie) == others
