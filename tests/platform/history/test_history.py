import numpy as np
import pytest

from swaygraph.errors import InputError
from swaygraph.snapshot import Ego
from swaygraph.times import ALWAYS, DAY, NEVER
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import assert_same_history, day, named, table, town_snapshot

ANSWERS = table("""\
    user,item,time,status
    ann,gig,2024-01-01,yes
    ann,gig,2024-01-03,cancelled
    ann,gig,2024-01-05,yes
    ann,gig,2024-01-06,yes
    bob,gig,2024-01-02,no
""")


@pytest.mark.parametrize(
    ("as_of", "done", "declined"),
    [
        ("2024-01-01", set(), set()),
        ("2024-01-03", {("ann", "gig", day(1))}, {("bob", "gig", day(2))}),
        ("2024-01-04", set(), {("ann", "gig", day(3)), ("bob", "gig", day(2))}),
        ("2024-01-09", {("ann", "gig", day(5))}, {("bob", "gig", day(2))}),
    ],
)
def test_the_latest_answer_before_the_time_decides(as_of, done, declined):
    history = snapshot_of(actions=ANSWERS, as_of=as_of).history()
    assert named(history, history.actions) == done
    assert named(history, history.declines) == declined


def test_repeat_visits_are_kept_apart_from_first_actions():
    history = snapshot_of(actions=ANSWERS).history()
    assert history.as_of == day(6) + 1
    assert named(history, history.visits) == {("ann", "gig", day(5)), ("ann", "gig", day(6))}


def test_neither_a_later_tie_nor_a_later_ending_is_seen():
    friends = table("""\
        user,friend,since,until
        ann,bob,,2024-01-08
        ann,cat,2024-01-07,
        bob,dan,2024-01-01,2024-01-02
    """)
    history = snapshot_of(friends=friends, as_of="2024-01-05").history()
    assert history.users.index.tolist() == ["ann", "bob", "dan"]
    assert set(zip(*history.ties, strict=True)) == {
        (0, 1, ALWAYS, NEVER),
        (1, 0, ALWAYS, NEVER),
        (1, 2, day(1), day(2)),
        (2, 1, day(1), day(2)),
    }


def test_a_follow_runs_from_the_followee_and_merges_with_a_friendship():
    history = snapshot_of(
        follows=table("follower,followee\nann,bob\ncat,ann"),
        friends=table("user,friend\nbob,ann"),
        as_of="2024-01-01",
    ).history()
    assert list(zip(*history.ties[:2], strict=True)) == [(1, 0), (0, 1), (0, 2)]


def test_an_event_closes_when_it_starts_unless_told_otherwise():
    items = table("""\
        item,kind,opens_at,starts_at,closes_at
        a,event,,2024-01-10,
        b,concert,2024-01-08,2024-01-10,2024-01-12
        c,venue,,2024-01-02,
        d,Event,,2024-01-02,
    """)
    history = snapshot_of(items=items.assign(category="x"), as_of="2024-01-05").history()
    start, end = history.open_window(history.items.index.get_indexer(list("abcdz")), 20 * DAY)
    assert ((end - start) // DAY).tolist() == [5, 4, 20, 0, 20]


def test_a_number_finds_the_id_that_it_spells():
    history = snapshot_of(actions=table("user,item\n007,1\n7,2")).history()
    user, item = history.numbers(table("user,item\n7,2\n8,1").astype(int))
    assert (user.tolist(), item.tolist()) == ([1, -1], [1, 0])


def test_row_order_never_matters(town):
    shuffled = {name: rows.sample(frac=1, random_state=0) for name, rows in town.tables.items()}
    assert_same_history(town_snapshot(town, **shuffled).history(), town_snapshot(town).history())


def test_an_earlier_snapshot_equals_one_of_the_earlier_data(town):
    cut = town.actions["time"].quantile(0.5).floor("s")
    then = town_snapshot(town, actions=town.actions[town.actions["time"] < cut], as_of=cut)
    assert_same_history(town_snapshot(town).earlier(then.as_of).history(), then.history())
    with pytest.raises(ValueError, match="after this snapshot"):
        then.earlier(then.as_of + 1)


def test_an_ego_network_holds_those_who_can_influence_the_ego():
    snapshot = snapshot_of(
        follows=table("follower,followee\nann,bob\nann,cat\nbob,cat\ndan,ann\ncat,eve"),
        actions=table("user,item,time\nbob,x,2024-01-01\neve,y,2024-01-01"),
    )
    ego = snapshot.history(Ego("ann"))
    assert ego.users.index.tolist() == ["ann", "bob", "cat"]
    assert list(zip(*ego.ties[:2], strict=True)) == [(1, 0), (2, 0), (2, 1)]
    assert named(ego, ego.actions) == {("bob", "x", day(1))}
    assert snapshot.history(Ego("nobody")).n_users == 0
    with pytest.raises(InputError, match="communities"):
        snapshot.communities()


def test_hetero_data_holds_the_ties_and_actions(town):
    graph = town_snapshot(town).history().to_hetero_data()
    assert graph.validate()
    ids = graph["user"].id
    ties = {(ids[a], ids[b]) for a, b in graph["reaches"].edge_index.T.tolist()}
    assert ties == set(zip(town.truth["source"], town.truth["target"], strict=True))
    assert graph["acted_on"].num_edges == len(town.actions)


def test_a_refund_frees_a_seat_and_a_venue_never_fills():
    snapshot = snapshot_of(
        settings={"actions": {"counts": "Bought", "undoes": "refunded", "ignore": "mailed"}},
        items=table("item,kind,capacity\ncafe,venue,1\ngig,event,2"),
        actions=table(
            """\
            user,item,time,kind
            a,cafe,2024-01-01,
            a,gig,2024-01-01,bought
            a,gig,2024-01-02,bought
            c,gig,2024-01-02,mailed
            b,gig,2024-01-03,BOUGHT
            a,gig,2024-01-05,refunded"""
        ),
    )
    histories = [snapshot.earlier(day(3)), snapshot.earlier(day(4)), snapshot]
    assert [h.history().seats_left.tolist() for h in histories] == [[np.inf, n] for n in (1, 0, 1)]
    assert [h.history().open_items(1)[1] for h in histories] == [True, False, True]
