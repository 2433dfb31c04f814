import pytest

from swaygraph.errors import InputError
from swaygraph.store import load as store_load
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import contents, execute, table

ANSWERS = """MATCH (user)-[answer:ACTED_ON|DECLINED]->(item)
    RETURN user.id, type(answer), item.id, toString(answer.at)"""


def test_loading_twice_changes_nothing(graph, town):
    first = graph.load(**town.tables)
    assert first["new"].tolist() == first["rows"].tolist()
    before = contents(graph)
    assert graph.load(**town.tables)["new"].sum() == 0
    assert contents(graph) == before


def test_tomorrows_file_adds_to_todays_and_updates_it(graph):
    graph.load(actions=table("user,item,time,status\n007,x,2024-01-01,yes\nb,x,2024-01-01,no"))
    summary = graph.load(
        actions=table("""\
            user,item,time,status
            007,x,2024-01-01T01:00:00+01:00,cancelled
            b,x,2024-01-01,yes
            b,x,2024-01-02,
        """)
    )
    assert summary.at[0, "new"] == 1
    assert execute(graph, ANSWERS) == {
        ("007", "DECLINED", "x", "2024-01-01T00:00:00Z"),
        ("b", "ACTED_ON", "x", "2024-01-01T00:00:00Z"),
        ("b", "ACTED_ON", "x", "2024-01-02T00:00:00Z"),
    }


def test_a_column_left_out_keeps_its_values_and_a_blank_cell_clears_one(graph):
    graph.load(
        friends=table("user,friend,since\nb,a,2024-01-01"),
        items=table("item,name,kind,category\nx,Gig,event,jazz\ny,Bar,event,pub"),
    )
    graph.load(
        friends=table("user,friend,until\na,b,2024-02-01"),
        items=table("item,kind,category\nx,event,\ny,venue,pub"),
    )
    ties = "MATCH (a)-[t:FRIEND]->(b) RETURN a.id, b.id, t.since.month, t.until.month"
    assert execute(graph, ties) == {("a", "b", 1, 2)}
    items = "MATCH (i:Item) RETURN i.id, i.name, i.category, i:Event, i:Venue"
    assert execute(graph, items) == {
        ("x", "Gig", None, True, False),
        ("y", "Bar", "pub", False, True),
    }


def test_actions_without_times_load_once_and_cannot_be_forecast(graph):
    for _ in range(2):
        graph.load(actions=table("user,item\na,x"))
    assert graph.cypher("MATCH ()-[a:ACTED_ON]->() RETURN a.at AS at")["at"].tolist() == [None]
    with pytest.raises(InputError, match="no times"):
        graph.refresh()


def test_one_bad_file_keeps_all_the_others_out(graph, town):
    graph.load(friends=table("user,friend\na,b"))
    before = contents(graph)
    with pytest.raises(InputError, match="future"):
        graph.load(friends=town.friends, actions=table("user,item,time\na,x,2999-01-01"))
    assert contents(graph) == before


def test_text_stays_text(graph):
    hostile = "x'}) DETACH DELETE user //`\\u0027 $id"
    graph.load(users=table(f"user,name\n{hostile},{hostile}"))
    assert execute(graph, "MATCH (u:User) RETURN u.id, u.name") == {(hostile, hostile)}


def test_the_next_writer_finishes_an_interrupted_load(graph, town, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store_load, "_write_actions", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            graph.load(**town.tables)
    assert execute(graph, ANSWERS) == set()
    graph.load(users=table("user\nsomeone-else"))
    assert len(execute(graph, ANSWERS)) == len(town.actions)
    assert graph.staging.pending() == []


def test_interactions_posts_and_scores_load_once_and_a_score_is_updated(graph):
    tables = {
        "interactions": table("user,other,time,kind\na,b,2024-01-01,like\na,b,2024-01-01,"),
        "posts": table("user,time,text\na,2024-01-01,Hello\na,2024-01-01,Again"),
        "scores": table("user,time,dimension,score\nb,2024-01-01,x,0.5\nb,2024-01-01,y,1"),
    }
    assert graph.load(**tables)["new"].tolist() == [2, 2, 2]
    tables["scores"].loc[0, "score"] = "-2.5"
    tables["interactions"] = tables["interactions"].drop(columns="kind")
    assert graph.load(**tables)["new"].tolist() == [0, 0, 0]
    found = """MATCH (a)-[r]->(b) RETURN a.id, type(r), coalesce(r.at, b.at).year,
        coalesce(r.kind, b.text, b.dimension), b.value, labels(b)[0], count(*)"""
    assert execute(graph, found) == {
        ("a", "INTERACTED", 2024, "like", None, "User", 1),
        ("a", "INTERACTED", 2024, None, None, "User", 1),
        ("a", "WROTE", 2024, "Hello", None, "Post", 1),
        ("a", "WROTE", 2024, "Again", None, "Post", 1),
        ("b", "SCORED", 2024, "x", -2.5, "Score", 1),
        ("b", "SCORED", 2024, "y", 1.0, "Score", 1),
    }
    assert snapshot_of(**tables, actions=table("user,item,time\na,x,2024-01-01")).as_of > 0
    with pytest.raises(InputError, match="no column 'time'"):
        graph.load(posts=table("user,text\na,Hello"))
