import pytest

from swaygraph.history.sampling import sample_outcomes
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import day, table, town_snapshot


def test_closed_items_and_settled_pairs_are_left_out_and_the_door_counts():
    snapshot = snapshot_of(
        friends=table("user,friend\nann,bob\nann,cat"),
        items=table("item,starts_at\npast,2024-01-04\nsoon,2024-01-08"),
        actions=table("""\
            user,item,time,status
            ann,past,2024-01-01,yes
            ann,soon,2024-01-02,yes
            cat,soon,2024-01-03,no
            bob,past,2024-01-06,yes
            bob,soon,2024-01-20,yes
        """),
    )
    past = snapshot.earlier(day(5)).history()
    outcomes = sample_outcomes(past, snapshot.history(), 5 * DAY)
    assert past.users.index[outcomes.pairs.user].tolist() == ["bob"]
    assert past.items.index[outcomes.pairs.item].tolist() == ["soon"]
    assert outcomes.acted_at.tolist() == [day(8) - 1]


def test_weights_undo_the_sampling(town):
    snapshot = town_snapshot(town)
    past = snapshot.earlier(snapshot.as_of - 60 * DAY).history()
    whole, sample = (sample_outcomes(past, snapshot.history(), 60 * DAY, n) for n in (10**6, 3000))
    assert (whole.weight == 1).all()
    assert len(sample.weight) < len(whole.weight) / 3
    for rows in (lambda o: o.label, lambda o: o.exposed, lambda o: ~o.exposed):
        assert sample.weight[rows(sample)].sum() == pytest.approx(rows(whole).sum(), rel=0.06)
