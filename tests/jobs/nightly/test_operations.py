import json

import pandas as pd
import pytest

from swaygraph import times
from swaygraph.errors import InputError, RefusedError
from swaygraph_jobs.admin import backup
from swaygraph_jobs.nightly.doctor import doctor
from swaygraph_jobs.nightly.status import status
from swaygraph_jobs.pipeline.rollback import rollback
from swaygraph_jobs.privacy.exclude import exclude, include, list_exclusions
from tests.helpers import (
    Inspectable,
    answers,
    assert_same_history,
    contents,
    empty,
    ending_lately,
    execute,
    run_statuses,
    table,
    with_bot,
)


def test_by_default_a_bot_is_left_out_until_it_is_allowed(graph, town):
    graph.load(**with_bot(town))
    assert graph.refresh().at[0, "bots"] == 1
    assert "bot" not in graph.query("top-influencers", limit=1000)["user"].tolist()
    assert list_exclusions(graph)[["user", "state"]].to_numpy().tolist() == [["bot", "flagged"]]
    assert "bot" not in graph.snapshot().history().users.index

    include(graph, "bot")
    assert graph.refresh("friend-count").at[0, "bots"] == 0
    assert (graph.export_influence()["source"] == "bot").sum() == 60
    with pytest.raises(InputError, match="not on the exclusion list"):
        include(graph, "somebody")


def test_excluding_users_equals_never_having_had_them(graph, town):
    # The user with the last action, who therefore sets the default as-of time.
    gone = town.actions.loc[town.actions["time"].idxmax(), "user"]
    tables = {
        name: rows[~(rows.filter(["user", "friend"]) == gone).any(axis=1)]
        for name, rows in town.tables.items()
    }
    pairs = town.users[["user"]].merge(town.items[["item"]][:20], how="cross")
    graph.load(**tables)
    graph.refresh("friend-count")
    expected, history, forecasts = answers(graph), graph.snapshot().history(), graph.predict(pairs)

    empty(graph)
    graph.load(**with_bot(town))
    graph.refresh("friend-count")
    exclude(graph, gone)
    assert gone not in str(answers(graph))
    graph.refresh("friend-count")
    assert answers(graph) == expected
    assert_same_history(graph.snapshot().history(), history)
    assert graph.predict(pairs).equals(forecasts)

    rollback(graph)
    assert gone not in str(answers(graph))


def test_a_refused_run_leaves_yesterdays_answers(graph, town, command):
    graph.load(**ending_lately(town.tables, days_ago=10))
    graph.refresh("popularity")
    before = contents(graph)
    assert "stale" in command("refresh", "--model=friend-count", "--as-of=now", status=3).stderr
    assert contents(graph) == before
    assert graph.published_run().id == 1

    report = json.loads(command("status", "--json", status=1).stdout)
    assert (report["healthy"], report["published"]) == (False, 1)
    assert [run["status"] for run in report["runs"]] == ["refused", "published"]
    assert report["runs"][1]["auc"] == graph.published_run().metrics["auc"]

    graph.refresh("friend-count", as_of="now", force=True)
    assert "All is well" in command("status").stdout
    with pytest.raises(RefusedError):
        graph.refresh("friend-count", as_of="now")


def test_a_first_run_on_small_data_publishes_with_a_warning(graph, town, caplog, monkeypatch):
    assert status(graph).problems == ["Nothing is published."]
    graph.load(**ending_lately({"friends": town.friends, "actions": town.actions[:100]}, 10))
    graph.refresh("friend-count", as_of="now")
    assert "Too little happened" in caplog.text
    assert "The input is stale" in caplog.text
    assert status(graph).healthy
    later = times.now() + 2 * times.DAY
    monkeypatch.setattr(times, "now", lambda: later)
    assert "stale" in status(graph).problems[0]
    assert status(graph, max_age="3d").healthy


def test_rollback_restores_the_answers_and_the_model_and_old_runs_go(graph, town):
    graph.settings.keep_runs = 2
    graph.load(**town.tables)
    graph.refresh("friend-count")
    with pytest.raises(InputError, match="no earlier run"):
        rollback(graph)
    graph.refresh("popularity")
    before = answers(graph)
    graph.load(friends=table(f"user,friend\nnew,newer\nnewer,{town.users.at[0, 'user']}"))
    graph.refresh("friend-count")
    assert sorted(path.name for path in graph.folder.glob("runs/*")) == ["2", "3"]

    assert rollback(graph).at[0, "run"] == 2
    assert answers(graph) == before
    assert graph.published_run().model == "popularity"
    assert run_statuses(graph) == {2: "published", 3: "rolled-back"}
    with pytest.raises(InputError, match="The runs that can: 2, 3"):
        rollback(graph, 1)
    (graph.run_folder(3) / "forecasts/000000.parquet").write_text("damaged")
    with pytest.raises(InputError, match="damaged"):
        rollback(graph, 3)
    assert run_statuses(graph)[2] == "published"


def test_doctor_names_what_is_wrong_and_changes_nothing(graph, town, command):
    def faults(workspace=graph):
        # The machine's free memory and disk are not the test's to choose.
        checks = doctor(workspace).query("result != 'ok' and check not in ['disk', 'own memory']")
        return dict(zip(checks["check"], checks["result"], strict=True))

    assert faults() == {"data": "warning"}
    assert execute(graph, "MATCH (n) RETURN n") == set()
    with Inspectable(neo4j_password="wrong", cron="daily") as misconfigured:
        assert faults(misconfigured) == {"settings": "failed", "server": "failed"}
    graph.load(actions=table("user,item\na,x"))
    assert "No action has a time" in command("doctor", status=1).stdout
    graph.load(**town.tables)
    assert faults() == {}


@pytest.mark.long
def test_a_dump_brings_back_the_graph_and_its_model(own_server, town, tmp_path):
    graph, file = own_server, tmp_path / "backup.zip"
    graph.load(**town.tables)
    graph.refresh("friend-count")
    pairs = pd.DataFrame({"user": town.users["user"], "item": town.items.at[0, "item"]})
    before, forecasts, runs = contents(graph), graph.predict(pairs), graph.folder / "runs"
    backup.dump(graph, file)
    assert file.stat().st_mode & 0o077 == 0

    with pytest.raises(InputError, match="--force"):
        backup.restore(graph, file)
    damaged = bytearray(file.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "damaged.zip").write_bytes(damaged)
    with pytest.raises(InputError, match="Nothing was changed"):
        backup.restore(graph, tmp_path / "damaged.zip", force=True)

    empty(graph)
    runs.rename(tmp_path / "lost")
    backup.restore(graph, file)
    assert contents(graph) == before
    assert graph.predict(pairs).equals(forecasts)


def test_an_outside_server_is_not_dumped(graph, command):
    assert "outside server" in command("db", "dump", "--out=x.zip", status=2).stderr
