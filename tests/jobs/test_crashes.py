"""Real kills and real write errors. After each, the next command must put all right unaided."""

import os
import resource
import signal
import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path

import neo4j
import psutil
import pytest

from swaygraph.errors import BusyError, InputError, ServerError
from swaygraph.runs import artifact
from swaygraph.store import columns
from swaygraph.store.ingest import load as store_load
from swaygraph.store.publish import predictions
from swaygraph_jobs.nightly.status import status
from tests.forking import run_module
from tests.helpers import Inspectable, answers, contents, empty, execute, run_statuses, table

DOOMED = Path(__file__).parents[1] / "doomed.py"
RUNS_PER_USER = """MATCH (u:User)
    WITH [(u)<-[e:INFLUENCES]-() | e.run] + [(u)-[e:LIKELY_TO]->() | e.run] AS runs
    RETURN runs[0], all(run IN runs WHERE run = runs[0])"""
DOUBLED = """MATCH (a)-[e:INFLUENCES|LIKELY_TO|MEMBER_OF|ACTED_ON|FRIEND]->(b)
    WITH a, b, type(e) AS kind, count(*) AS n WHERE n > 1 RETURN a.id"""
ACTIONS = "MATCH ()-[a:ACTED_ON]->() RETURN count(a)"


def doomed(name, point, calls, *words):
    argv = [sys.executable, DOOMED, name, point, calls, *words]
    return subprocess.Popen(list(map(str, argv)), stderr=subprocess.DEVNULL)


def kill_at(point, calls, *words):
    done = run_module("tests.doomed", "SIGKILL", point, calls, *words)
    assert done.returncode == -signal.SIGKILL, done.stderr


def runs_shown(graph):
    """The runs whose answers users have, once it is sure that no user has parts of two."""
    found = execute(graph, RUNS_PER_USER)
    assert all(whole for _, whole in found)
    assert execute(graph, DOUBLED) == set()
    return {run for run, _ in found}


def leftovers(graph):
    return [path.name for path in graph.settings.home.rglob(".*") if path.name != ".gitignore"]


def test_a_refresh_killed_at_any_stage(graph, town):
    graph.load(**town.tables)
    graph.refresh("popularity")
    expected = answers(graph)
    for stage, point, calls, runs_mixed in [
        ("reading", "swaygraph.store.read.extract:read_by_user", 1, 1),
        ("finding communities", "swaygraph.store.read.louvain:_on_one_member", 1, 1),
        ("training", "swaygraph.models.baselines:base_rate", 3, 1),
        ("saving", "swaygraph.models.saving:write_manifest", 1, 1),
        ("saved but not begun", "swaygraph.store.publish.predictions:node_numbers", 1, 1),
        ("inside a transaction", "swaygraph.store.publish.predictions:_execute", 7, 2),
        ("all written but not marked so", "swaygraph.store.publish.predictions:withdraw", 1, 1),
    ]:
        kill_at(point, calls, "refresh", "--model=friend-count")
        assert len(runs_shown(graph)) == runs_mixed, stage
        assert status(graph).healthy == ("publishing" not in run_statuses(graph).values()), stage
        run = graph.refresh("popularity", exact=True).at[0, "run"]
        assert runs_shown(graph) == {run}, stage
        assert answers(graph) == expected, stage
        assert set(run_statuses(graph).values()) == {"superseded", "published"}, stage
        assert {int(path.name) for path in graph.folder.glob("runs/*")} == set(run_statuses(graph))
        assert leftovers(graph) == [], stage


def test_a_load_killed_at_any_stage(graph, town, tmp_path):
    town.actions.to_csv(tmp_path / "actions.csv", index=False)
    graph.load(actions=town.actions)
    expected = contents(graph)
    for point, calls, saved in [
        ("swaygraph.workspace.staging:write_manifest", 1, False),
        ("swaygraph.store.ingest.load:_write_actions", 2, True),
        ("swaygraph.workspace.staging:write_tables", 1, True),
    ]:
        empty(graph)
        kill_at(point, calls, "load", "--actions", tmp_path / "actions.csv")
        with graph.writing():
            assert contents(graph) == (expected if saved else [])
        assert graph.staging.pending() == leftovers(graph) == []


@pytest.mark.long
def test_the_server_killed_during_a_load_and_during_a_publish(own_server, town, monkeypatch):
    graph, driver = own_server, neo4j.GraphDatabase.driver
    # Only to spare the wait for a server that is not coming back.
    impatient = {"max_transaction_retry_time": 0}
    monkeypatch.setattr(
        neo4j.GraphDatabase, "driver", lambda uri, **o: driver(uri, **o | impatient)
    )
    monkeypatch.setattr(artifact, "_ROWS_PER_PART", 1000)
    monkeypatch.setattr(store_load, "write_batches", partial(columns.write_batches, size=1000))

    def kill_server_in_second(module, function):
        original, calls = getattr(module, function), count(1)

        def write(*arguments):
            result = original(*arguments)
            if next(calls) == 2:
                process = psutil.Process(graph.server.running().pid)
                process.kill()
                process.wait()
            return result

        monkeypatch.setattr(module, function, write)

    kill_server_in_second(store_load, "_write_actions")
    with pytest.raises(ServerError):
        graph.load(**town.tables)
    assert execute(graph, ACTIONS) == {(1000,)}
    graph.refresh("popularity")
    assert execute(graph, ACTIONS) == {(len(town.actions),)}
    expected = answers(graph)

    kill_server_in_second(predictions, "write_part")
    with pytest.raises(ServerError):
        graph.refresh("friend-count")
    assert runs_shown(graph) == {1, 2}
    graph.refresh("popularity")
    assert runs_shown(graph) == {3}
    assert answers(graph) == expected


def test_a_failed_disk_write_changes_nothing(graph, town, tmp_path):
    graph.load(**town.tables)
    graph.refresh("popularity")
    before = contents(graph)
    town.actions.assign(user="new-" + town.actions["user"]).to_csv(tmp_path / "a.csv", index=False)
    for words in (["refresh", "--model=friend-count"], ["load", f"--actions={tmp_path}/a.csv"]):
        done = subprocess.run(
            [sys.executable, "-B", "-m", "swaygraph_jobs", *words],  # or it would cut bytecode off
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 74, done.stderr
        assert "Could not write" in done.stderr
        assert leftovers(graph) == []
    assert contents(graph) == before
    assert graph.refresh("friend-count").at[0, "run"] == 3
    assert runs_shown(graph) == {3}


def test_two_refreshes_at_once_and_one_that_stalls(graph, town, command, tmp_path):
    graph.load(**town.tables)
    first = doomed(
        "SIGSTOP", "swaygraph.models.saving:write_manifest", 1, "refresh", "--model=popularity"
    )
    try:
        assert os.WIFSTOPPED(os.waitpid(first.pid, os.WUNTRACED)[1])
        second = command("refresh", "--model=friend-count", "--home=elsewhere", status=75)
        assert f"process {first.pid}" in second.stderr
        assert status(graph).writer.startswith(f"process {first.pid}")

        execute(graph, "MATCH (lease:Lease) SET lease.expires = 0")
        with Inspectable(tmp_path / "elsewhere") as other:
            other.refresh("friend-count")
        taken_over = contents(graph)
    finally:
        first.send_signal(signal.SIGCONT)
    assert first.wait() == BusyError.exit_code
    assert contents(graph) == taken_over
    assert run_statuses(graph) == {2: "published"}


def interrupt(monkeypatch, module, function, job):
    with monkeypatch.context() as patch:
        patch.setattr(module, function, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            job()


def test_a_load_that_the_server_rejects_is_set_aside(graph):
    execute(graph, "CREATE CONSTRAINT theirs FOR (u:User) REQUIRE u.name IS UNIQUE")
    try:
        with pytest.raises(InputError, match="cannot be finished"):
            graph.load(users=table("user,name\na,Sam\nb,Sam"))
        assert graph.load(users=table("user,name\nc,Kim")).at[0, "new"] == 1
    finally:
        execute(graph, "DROP CONSTRAINT theirs")
    (kept,) = graph.staging.set_aside()
    assert (kept / "users.parquet").exists()
    assert any(str(kept) in problem for problem in status(graph).problems)


def test_damaged_files_hold_up_no_later_run(graph, town, monkeypatch):
    graph.load(**town.tables)
    interrupt(monkeypatch, predictions, "write_part", lambda: graph.refresh("popularity"))
    (graph.run_folder(1) / "users/000000.parquet").write_text("damaged")
    interrupt(monkeypatch, store_load, "_upsert", lambda: graph.load(users=town.users))
    (graph.staging.pending()[0] / "users.parquet").write_text("damaged")
    graph.refresh("popularity")
    assert runs_shown(graph) == {2}
    assert len(graph.staging.set_aside()) == 1


def test_an_interrupted_load_never_overwrites_another_homes_later_one(graph, tmp_path, monkeypatch):
    old = partial(graph.load, users=table("user,name\na,Old"))
    interrupt(monkeypatch, store_load, "_upsert", old)
    with Inspectable(tmp_path / "elsewhere") as other:
        assert "A load was interrupted." in status(other).problems
        other.load(users=table("user,name\na,New"))
    with graph.writing():
        assert execute(graph, "MATCH (u:User) RETURN u.name") == {("New",)}
    assert len(graph.staging.set_aside()) == 1
