import gzip
import http.server
import os
import threading
from functools import partial

import pandas as pd
import pytest

from swaygraph.errors import InputError, ServerError
from swaygraph.store.ingest import load as store_load
from swaygraph_jobs import Swaygraph
from swaygraph_jobs.nightly.inbox import Inbox
from swaygraph_loaders import datasets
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


def test_the_command_takes_several_files_and_flags(graph, command, tmp_path):
    (tmp_path / "a.csv").write_bytes("Wer;Ort;Zeit\n7;café;01.02.2024 10:00".encode("cp1252"))
    pd.DataFrame({"Wer": [7], "Ort": ["x"], "Zeit": [1704067200]}).to_parquet(tmp_path / "b.pq")
    words = ["load", "--actions", "a.csv", "b.pq", "--encoding", "cp1252", "--timezone", "CET"]
    words += ["--column", "user=Wer", "--column", "item=Ort", "--column", "actions.time=Zeit"]
    command(*words, "--time-format", "day-first")
    assert execute(graph, ANSWERS) == {
        ("7", "ACTED_ON", "café", "2024-02-01T09:00:00Z"),
        ("7", "ACTED_ON", "x", "2024-01-01T00:00:00Z"),
    }


def test_invalid_rows_go_to_a_private_file_that_overwrites_nothing(graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "user,item,time,secret\na,x,2024-01-01,s\n=1+1,x,soon,s\nb,,2024-01-01,s\n"
    (source := tmp_path / "rejected.csv").write_text(text)
    with pytest.raises(InputError, match="Nothing was loaded"):
        graph.load(actions=source)
    with pytest.raises(InputError, match="another name"):
        graph.load(actions=source, skip_invalid=True, rejected="rejected.csv")
    graph.load(actions=source, skip_invalid=True, dry_run=True)
    summary = graph.load(actions=source, skip_invalid=True)
    assert summary.loc[0, ["rows", "new", "invalid"]].tolist() == [3, 1, 2]
    assert execute(graph, ANSWERS) == {("a", "ACTED_ON", "x", "2024-01-01T00:00:00Z")}
    assert source.read_text() == text
    (written,) = tmp_path.glob("rejected-*")
    assert written.stat().st_mode & 0o077 == 0
    rows = pd.read_csv(written)
    assert rows[["user", "line"]].to_numpy().tolist() == [["'=1+1", 3], ["b", 4]]
    assert rows.at[1, "reason"] == "no item"
    assert "secret" not in rows


def test_ids_that_do_not_match_up_are_pointed_out(graph, town, caplog):
    friends = "user-" + town.friends[["user", "friend"]]
    graph.load(friends=friends, actions=town.actions, dry_run=True)
    assert caplog.text.count("share almost no users") == 1
    graph.load(friends=friends)
    graph.load(actions=town.actions)
    assert caplog.text.count("share almost no users") == 2
    graph.load(friends=town.friends)
    assert caplog.text.count("share almost no users") == 2
    graph.load(users=table("user\n1.23457E+18\nzo\u00eb\nzoe\u0308\nTotal"))
    assert "a footer" in caplog.text
    assert "has rounded" in caplog.text
    assert "kept apart" in caplog.text


def test_the_inbox_takes_any_kind_of_file_and_table(graph, tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    (folder / "posts-1.jsonl").write_text('{"user": 1, "time": "2024-01-01", "text": "Hi"}')
    table("user,item\n1,x").to_parquet(folder / "actions-on-posts.parquet")
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    Inbox(folder).drain(lambda name, path: graph.load(**{name: path}))
    assert execute(graph, "MATCH ({id: '1'})-[r]->() RETURN type(r)") == {("WROTE",), ("ACTED_ON",)}


@pytest.fixture
def mirror(tmp_path):
    """A folder that is served on the loopback address, and its URL."""
    (folder := tmp_path / "site").mkdir()
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_data_set_is_cached_only_when_it_has_come_whole(graph, mirror, tmp_path, monkeypatch):
    site, url = mirror
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    edges = site / "loc-gowalla_edges.txt.gz"
    whole = gzip.compress(b"0\t1\n1\t0\n")
    checkins = b"0\t2010-07-24T13:45:06Z\t30.25\t-97.75\t9\n1\t\t\t\t\n"
    (site / "loc-gowalla_totalCheckins.txt.gz").write_bytes(gzip.compress(checkins))
    with Swaygraph(cache=tmp_path / "cache", snap_mirror=url) as fetching:
        load = partial(fetching.load, dataset="gowalla")
        with pytest.raises(ServerError, match="404"):
            load()
        for content in (whole[:-6], b"<html>", b""):
            edges.write_bytes(content)
            with pytest.raises(ServerError, match="Could not download"):
                load()
        edges.write_bytes(whole)
        with monkeypatch.context() as patch:
            patch.setattr(datasets, "MAX_DOWNLOAD_BYTES", 10)
            with pytest.raises(ServerError, match="over the limit"):
                load()
        assert list(tmp_path.glob("cache/datasets/*")) == []
        summary = load().set_index("table")
        assert summary["new"].to_dict() == {"items": 1, "friends": 1, "actions": 1}
        assert summary.at["actions", "invalid"] == summary.at["friends", "repeated"] == 1
        edges.unlink()
        assert load()["new"].sum() == 0
    assert execute(graph, "MATCH (i:Item) RETURN i.id, i.location.latitude") == {("9", 30.25)}
