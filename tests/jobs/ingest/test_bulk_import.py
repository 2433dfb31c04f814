"""The offline importer, on private servers, with its threshold lowered to nothing."""

import json
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from swaygraph.errors import BusyError
from swaygraph.server import memory
from swaygraph.store.ingest import import_files
from swaygraph.store.lease import Lease
from swaygraph.utils import processes
from swaygraph.workspace import bulk_import
from swaygraph_jobs.nightly.status import status
from swaygraph_loaders.validation.checking import check_tables
from tests.helpers import Inspectable, execute, table
from tests.jobs.test_crashes import DOOMED, leftovers

ODD_IDS = [
    *("007", "7", "1.0", "null", "a,b", "a;b", 'say "hi"', '"', '""', "it's", "a\tb", "a\x01b"),
    *("back\\slash", "ends\\", '\\"', "\\n", "\ufeffmark", "Zoë", "Zoe\u0308", "李", "مريم", "🙂"),
    *(":ID", "#7", "a\u2028b", "é" * 2000),
]
BROKEN_IDS = ["two\nlines", "two\r\nlines", "two\rlines", '"\n"']
TIMES = ["2024-05-01T10:00:00.123+02:00", "1969-12-31T23:59:59.999Z", "0001-01-01T00:00:00Z"]
USERS = "MATCH (user:User) RETURN user"
PAGE_CACHE = "SHOW SETTINGS 'server.memory.pagecache.size' YIELD value"
LOWERED = f"""import runpy, swaygraph.workspace.bulk_import
swaygraph.workspace.bulk_import.LEAST_ROWS = 0
runpy.run_path({str(DOOMED)!r}, run_name="__main__")"""


@pytest.fixture(autouse=True)
def lowered(monkeypatch):
    monkeypatch.setattr(bulk_import, "LEAST_ROWS", 0)
    monkeypatch.setattr(import_files, "_ROWS_AT_ONCE", 7)


def everything(workspace):
    """All but swaygraph's own notes. Times are text as well, which shows their zone."""
    shown = "[key IN keys({0}) | [key, valueType({0}[key]), {0}[key], toStringOrNull({0}[key])]]"
    nodes = f"MATCH (n:!Lease&!Swaygraph) RETURN labels(n), {shown.format('n')}"
    edges = (
        f"MATCH (a)-[r]->(b) RETURN labels(a) + a.id + type(r), {shown.format('r')}, "
        f"labels(b), {shown.format('b')}"
    )
    indexes = "SHOW INDEXES YIELD name, type, entityType, owningConstraint "
    indexes += "RETURN [type, entityType, coalesce(owningConstraint, '')]"
    run = workspace.connection.driver.execute_query
    return sorted(
        repr([sorted(map(repr, part)) for part in row])
        for query in (nodes, edges, indexes)
        for row in run(query).records
    )


def odd_tables(ids):
    users = pd.Series(ids)
    others = pd.Series([*ids[1:], ids[0]])
    when = pd.Series([TIMES[at % len(TIMES)] for at in range(len(ids))])
    odd = users.index % 2 == 1
    actions = pd.DataFrame({"user": users, "item": others, "time": when})
    actions = actions.assign(kind=others.where(odd), amount=(users.index / -7).where(~odd))
    return {
        "users": table("user,name,latitude,longitude,contactable\nloner,Al,1.5,-2,no\n007,,,,"),
        "items": table(
            """\
            item,name,kind,tags,latitude,longitude,starts_at
            007,Gig,,a|b,52.5,13.4,2030-01-01
            7,,Venue,,,,2030-01-01
            unsold,,,,,,"""
        ),
        "friends": pd.DataFrame({"user": users, "friend": others, "since": when.where(odd)}),
        "follows": pd.DataFrame(
            {"follower": [*ids, "7"], "followee": [*others, "7"], "until": "9999-12-31T23:59:59Z"}
        ),
        "actions": pd.concat(
            [actions.assign(status=odd), actions.assign(time="2020-02-29", status=True)] * 2
        ),
        "interactions": table("user,other,time,kind\n007,fan,2024-01-01,\n7,007,2024-01-01,like"),
        "posts": pd.DataFrame({"user": users, "time": when, "text": 'One,\n"two"\\'}),
        "scores": table("user,time,dimension,score\n007,2024-01-01,care,0.1"),
    }


@pytest.mark.long
def test_it_writes_what_the_online_path_writes(graph, tmp_path, caplog, monkeypatch):
    for name in ("SWAYGRAPH_HEAP", "SWAYGRAPH_PAGE_CACHE"):
        monkeypatch.delenv(name)
    monkeypatch.setattr(memory, "sizes", lambda *_: memory.Sizes(500, 64))
    tables = odd_tables(ODD_IDS)
    caplog.set_level("INFO", "swaygraph")
    expected = graph.load(**tables)
    assert "offline importer" not in caplog.text

    with Inspectable(tmp_path / "own home é", neo4j_uri="") as own:
        try:
            pd.testing.assert_frame_equal(own.load(**tables), expected)
            assert "offline importer" in caplog.text
            assert everything(own) == everything(graph)
            assert own.staging.pending() == leftovers(own) == []
            stored = own.cypher("MATCH (u:User) RETURN u.id AS id ORDER BY id(u)")["id"].tolist()
            assert stored == sorted(stored)

            # A second load goes online, and first restarts a server that has been outgrown.
            assert not own.server.is_outgrown()
            monkeypatch.setattr(memory, "sizes", lambda *_: memory.Sizes(900, 96))
            assert not Inspectable(own.settings.home, heap="500m").server.is_outgrown()
            assert not own.load(**tables)["new"].any()
            assert execute(own, PAGE_CACHE) == {("96.00MiB",)}
            assert everything(own) == everything(graph)
        finally:
            own.db_stop()


@pytest.mark.long
def test_it_loses_nothing_and_survives_kills(graph, tmp_path):
    tables = odd_tables([*ODD_IDS, *BROKEN_IDS])
    tables = {name: tables[name] for name in ("friends", "items")} | {
        "actions": tables["actions"][["user", "item"]]
    }
    graph.load(**tables)
    with Inspectable(tmp_path / "own", neo4j_uri="") as own:
        words = ["load", "--home", own.settings.home]
        for name, rows in tables.items():
            rows.to_parquet(tmp_path / f"{name}.parquet")
            words += [f"--{name}", tmp_path / f"{name}.parquet"]
        argv = ["env", "-u", "NEO4J_URI", sys.executable, "-c", LOWERED, "SIGKILL"]
        argv += ["swaygraph.workspace.staging:remove_rows", "1", *words]
        try:
            kill_while_importing(own, subprocess.Popen(argv))
            refuse_whatever_holds_anything(own, tables)

            password = own.server.password
            assert subprocess.run(argv, check=False).returncode == -signal.SIGKILL
            own.close()
            assert own.server.password == password
            assert [saved.parents[1] for saved in own.staging.pending()] == [own.server.data]
            assert not status(own).healthy
            with own.writing():
                assert everything(own) == everything(graph)
            assert own.staging.pending() == leftovers(own) == []
        finally:
            own.db_stop()


def kill_while_importing(workspace, job):
    note = workspace.server.folder / "importer.json"
    while not note.exists():
        assert job.poll() is None
        time.sleep(0.01)
    job.kill()
    job.wait()
    (pid,) = json.loads(note.read_text())
    assert processes.is_running(pid, "import")
    assert list(workspace.server.folder.rglob("*.csv"))

    assert not workspace.db_stop()
    assert not processes.is_running(pid, "import")
    assert leftovers(workspace) == []
    assert not workspace.has_graph()
    workspace.begin()
    assert execute(workspace, USERS) == set()


def refuse_whatever_holds_anything(workspace, inputs):
    tables = {name: checked.rows for name, checked in check_tables(inputs).items()}
    launch = workspace.server.running()
    for make, undo in [
        ("CREATE (:Theirs)", "MATCH (n) DELETE n"),
        ("CREATE (:Lease {flat: 7})", "MATCH (n) DELETE n"),
        ("CREATE (:Swaygraph {excludedCategories: ['clinic']})", "MATCH (n) DELETE n"),
        ("CREATE INDEX theirs FOR (n:Theirs) ON (n.x)", "DROP INDEX theirs"),
        ("CREATE CONSTRAINT one FOR (n:Theirs) REQUIRE n.x IS UNIQUE", "DROP CONSTRAINT one"),
        ("CREATE USER analyst SET PASSWORD 'not a secret'", "DROP USER analyst"),
    ]:
        execute(workspace, make)
        with bulk_import.stopped_if_empty(workspace, tables) as vacant:
            assert not vacant, make
        execute(workspace, undo)
    with bulk_import.stopped_if_empty(
        workspace, {"actions": table("user,item\na,b") + "\0c"}
    ) as vacant:
        assert not vacant
    with (
        Lease(workspace.connection, folder=workspace.settings.home, only_removing=True),
        pytest.raises(BusyError),
        bulk_import.stopped_if_empty(workspace, tables),
    ):
        pass
    assert workspace.server.running() == launch
