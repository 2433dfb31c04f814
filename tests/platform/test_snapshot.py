from swaygraph.snapshot import Excerpt
from swaygraph.times import DAY
from tests.helpers import assert_same_history, town_snapshot


def test_an_excerpt_has_the_past_of_the_snapshot_that_it_came_from(town):
    snapshot = town_snapshot(town)
    excerpt, then = Excerpt(snapshot.history(), snapshot.communities), snapshot.as_of - 60 * DAY
    assert excerpt.history() is snapshot.history()
    assert excerpt.everyone.equals(snapshot.history().users.index)
    assert_same_history(excerpt.earlier(then).history(), snapshot.earlier(then).history())
