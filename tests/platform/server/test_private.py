import json
import os
import shutil
import stat

import psutil
import pytest

from swaygraph.errors import InputError, ServerError
from tests.helpers import Inspectable, table


@pytest.mark.long
def test_a_second_home_runs_beside_the_first_and_survives_a_kill(server, own_server, tmp_path):
    assert not own_server.db_stop()
    assert not own_server.db_status().at[0, "running"]
    assert not own_server.settings.home.exists()

    own_server.load(friends=table("user,friend\nann,bob"))
    status = own_server.db_status().iloc[0]
    assert status["uri"] != server.running().uri
    assert own_server.server.password != server.password
    assert status["gds"].startswith("2.")

    shutil.copytree(own_server.settings.home, tmp_path / "copy", symlinks=True)
    assert not Inspectable(tmp_path / "copy").db_stop()

    process = psutil.Process(own_server.server.running().pid)
    process.kill()
    process.wait()
    assert own_server.cypher("MATCH (u:User) RETURN u.id AS id")["id"].tolist() == ["ann", "bob"]
    assert own_server.db_status().at[0, "uri"] == status["uri"]

    own_server.load(users=table("user\ncy"))
    launch, home = own_server.server.running(), own_server.settings.home
    own_server.close()
    with Inspectable(home.rename(tmp_path / "moved")) as moved:
        try:
            assert moved.cypher("MATCH (u:User) RETURN count(u) AS n").at[0, "n"] == 3
            assert not launch.is_running
            assert not home.exists()
            launch = moved.server.running()
        finally:
            moved.settings.home.rename(home)
    assert own_server.db_stop()
    assert not launch.is_running
    assert not own_server.db_stop()


def test_it_listens_on_loopback_only_and_hides_its_password(server):
    process = psutil.Process(server.running().pid)
    listening = [c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {(a.ip.removeprefix("::ffff:"), a.port) for a in listening} == {
        ("127.0.0.1", server.running().port)
    }
    assert stat.S_IMODE(server.password_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.settings.home.stat().st_mode) == 0o700
    assert server.password not in " ".join(process.cmdline())


def test_it_reports_no_usage_and_reads_no_local_files(graph, server):
    names = ["dbms.usage_report.enabled", "client.allow_telemetry"]
    shown = graph.cypher("SHOW SETTINGS YIELD name, value WHERE name IN $names", names=names)
    assert shown["value"].tolist() == ["false", "false"]
    with pytest.raises(InputError, match="rejected"):
        graph.cypher("LOAD CSV FROM $url AS row RETURN row", url=server.password_file.as_uri())


def test_a_wrong_password_is_named_and_not_shown(graph):
    with pytest.raises(ServerError, match="NEO4J_PASSWORD") as caught:
        Inspectable(neo4j_password="hunter2").db_status()
    assert "hunter2" not in str(caught.value)


def test_it_is_still_found_after_the_clock_is_stepped(server, monkeypatch):
    launch, boot = server.running(), psutil.boot_time()
    monkeypatch.setattr(psutil, "boot_time", lambda: boot + 3600)  # as macOS then reports it
    assert server.running() == launch
    assert not launch._replace(pid=os.getpid()).is_running  # its id has been reused


def test_a_server_that_an_earlier_version_started_is_found(server):
    launch, file = server.running(), server.folder / "launch.json"
    file.write_text(json.dumps(launch._asdict() | {"born": 12.5}))
    assert server.running() == launch
