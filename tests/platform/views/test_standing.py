"""Stored forecasts are shown only while the facts leave them open."""

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.store.read import scenes
from swaygraph.store.read.published import published_forecasts
from swaygraph.views.report_data import RunReport
from tests.helpers import Inspectable, execute, table


def shown(graph, user, item):
    """Whether each view has the user's forecast for the item, by whose list it is."""
    bloom = {scene.title: scene.cypher for scene in scenes.phrases(graph.connection)}
    drawn = len(graph.cypher(bloom["forecasts for $user"], user=user))
    items = graph.query("forecasts", user=user)["item"].tolist()
    stored = published_forecasts(graph.connection, pd.Index([user]))["item"].tolist()
    assert (drawn, stored[:10]) == (len(items), items)
    users = graph.query("audience", item=item, limit=999)["user"].tolist()
    assert len(graph.cypher(bloom["audience for $item"], item=item)) == len(users[:100])
    return item in items, user in users


def test_answers_and_contactable_count_at_once(published, town):
    schema = published.connection.schema
    item = published.query("forecasts", user=town.users.at[0, "user"]).at[0, "item"]
    buyer, decliner, shy = published.query("audience", item=item)["user"][:3]
    assert all(shown(published, user, item) == (True, True) for user in (buyer, decliner, shy))
    if schema.attached:
        pair = schema.rewrite("MATCH (u:User {id: $user}), (i:Item {id: $item})")
        answer = f"{pair} CREATE (u)-[:RSVP {{response: $said}}]->(i)"
        execute(published, answer, user=buyer, item=item, said="yes")
        execute(published, answer, user=decliner, item=item, said="no")
        execute(published, f"{pair} SET u.mail = 'false'", user=shy, item=item)
    else:
        published.load(
            actions=pd.DataFrame(
                {"user": [buyer, decliner], "item": item, "status": ["yes", "no"]}
            ),
            users=pd.DataFrame({"user": [shy], "contactable": "no"}),
        )
    assert shown(published, buyer, item) == shown(published, decliner, item) == (False, False)
    assert shown(published, shy, item) == (True, False)
    data = RunReport(published.connection, published.published_run(), [], []).data(1000)
    people, rows = data["people"], pd.DataFrame(data["audience"])
    rows = rows[rows["item"] == data["items"]["id"].index(item)]
    invited = published.query("audience", item=item, limit=30)["user"].tolist()
    assert [people["id"][row] for row in rows["user"]] == invited
    assert rows[["friends", "alike"]].any().all()
    assert people["id"][people["contactable"].index(0)] == shy
    digest, everyone = published.export_forecasts(3), published.export_forecasts(3, False)
    assert set(everyone["user"]) - set(digest["user"]) == {shy}
    listed = published.query("forecasts", user=buyer, limit=3).assign(user=buyer, rank=[1, 2, 3])
    columns = ["user", "rank", "item", "probability"]
    assert digest[digest["user"] == buyer].to_dict("records") == listed[columns].to_dict("records")
    with pytest.raises(InputError, match="top must be from 1 to 10"):
        published.export_forecasts(11)

    pytest.importorskip("py2neo")
    repository, _, Item, _ = published.objects()
    listed = {forecast.user.id for forecast in repository.get(Item, item).audience}
    assert listed == set(published.query("audience", item=item, limit=999)["user"])


def test_an_item_closes_by_the_data_or_by_the_clock_if_the_data_is_fresh(graph, town):
    graph.load(**town.tables)
    graph.refresh("friend-count", force=True)
    user, end = town.users.at[0, "user"], town.actions["time"].max()
    item = graph.query("forecasts", user=user).at[0, "item"]
    now, day = pd.Timestamp.now("UTC"), pd.Timedelta(days=1)

    def stands(closes=None, action=None):
        if closes:
            graph.load(items=pd.DataFrame({"item": [item], "closes_at": closes}))
        if action:
            graph.load(actions=table("user,item\nsomeone,else").assign(time=action))
        (both,) = set(shown(graph, user, item))
        return both

    assert not stands(closes=end - day)
    assert stands(closes=end + 2 * day)
    with Inspectable(stale_after="5000w") as patient:
        assert shown(patient, user, item) == (False, False)
    graph.load(actions=pd.concat([town.actions, town.actions[:1].assign(time=end + 365 * day)]))
    assert stands()
    assert stands(action=end + day)
    assert not stands(action=end + 3 * day)
    assert not stands(action=end - day)
    assert stands(closes=now - day)
    assert not stands(action=now - 2 * day)
    assert stands(closes=now + day)

    graph.load(items=table("item,kind,starts_at,closes_at\nx,event,2020-01-01,").assign(item=item))
    assert not stands()
    graph.load(items=table("item,kind\nx,Venue").assign(item=item))
    assert stands()
