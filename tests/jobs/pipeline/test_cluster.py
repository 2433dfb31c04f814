"""A real Ray cluster, with two workers on loopback."""

import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest

from swaygraph.distributed.ray_session import local_cluster
from swaygraph.errors import InputError, ServerError
from swaygraph.history import exposures
from swaygraph.models.sidl.variants import CommunitySidl
from swaygraph.scoring import sharded
from swaygraph.store.read.subgraphs import GraphReader
from swaygraph_jobs import Swaygraph
from tests.attaching import attached
from tests.helpers import answers, with_bot

ray = pytest.importorskip("ray")
QUICK = {"epochs": 1}


def ray_processes():
    """Those that this process has started."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            # The fork server is told our whole import path, which has a folder of Ray's.
            if command.startswith("ray::") or ("/ray/" in command and "forkserver" not in command):
                found.append(process)
    return found


@pytest.fixture(scope="module")
def cluster(server):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_PASSWORD", server.password)
        with local_cluster(workers=2) as address:
            folder = Path(ray.nodes()[0]["RayletSocketName"]).parents[2]
            yield address, folder
    assert not folder.exists()
    assert ray_processes() == []


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(CommunitySidl, "exposures_per_task", 8000)
    monkeypatch.setattr(sharded, "PAIRS_PER_TASK", 15_000)


def kill_a_reader(job, port):
    """Kill the first worker that is seen in a task with Neo4j on the line. Gives its title."""
    while not wait([job], timeout=0.3).done:
        for process in ray_processes():
            with suppress(psutil.Error, IndexError):
                while "_subgraph" in (title := process.cmdline()[0]):
                    if any(line.raddr[1:] == (port,) for line in process.net_connections()):
                        process.kill()
                        return title
                    time.sleep(0.005)
    return None


def test_community_tasks_outlive_a_worker_and_keep_to_the_rules(graph, town, cluster):
    address, folder = cluster
    graph.load(**with_bot(town, "a-tireless-bot"))
    first, second = town.users["user"][:2]
    graph.exclude(first)
    graph.privacy_opt_out(second, town.items["category"].mode()[0])
    plan = {"as_of": "2025-05-01T00:00:00Z", "force": True}

    # On Ray first, while the bot is not yet on the graph's own list.
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(graph.refresh, "ifc-sidl", QUICK, ray=address, **plan)
        killed = kill_a_reader(job, urlsplit(graph.connection.address.uri).port)
        summary = job.result()
    assert killed.startswith("ray::train_subgraph")
    assert summary.at[0, "bots"] == 1
    on_ray = answers(graph)
    alone = graph.refresh("ifc-sidl", QUICK, **plan)
    pd.testing.assert_frame_equal(summary.drop(columns="run"), alone.drop(columns="run"))
    assert on_ray == answers(graph)

    kept = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"train_subgraph" in kept
    assert b"Usage reporting is disabled" in kept
    for secret in (graph.connection.address.password, "a-tireless-bot", *town.users["user"]):
        assert secret.encode() not in kept


@pytest.mark.long
def test_workers_read_an_attached_graph_and_the_setting_is_enough(graph, town, cluster, caplog):
    number = {name: row for row, name in enumerate([*town.users["user"], *town.items["item"]])}
    with attached(graph, town.tables, number.get, ray=cluster[0]) as theirs:
        runs = []
        for place, said in ((None, True), ("off", False)):
            caplog.clear()
            with caplog.at_level("INFO", "swaygraph"):
                theirs.refresh("ic-sidl", QUICK, force=True, ray=place)
            assert ("Ray has 2 cores" in caplog.text) == said
            runs.append(theirs.published_run())
        for name in ("influences", "forecasts"):
            pd.testing.assert_frame_equal(*(run.table(name) for run in runs), check_exact=True)


def test_sway_gives_the_same_answers(graph, town, cluster, monkeypatch):
    monkeypatch.setattr(exposures.user_blocks, "__defaults__", (10_000, 1))
    graph.load(**town.tables)
    settings, found = QUICK | {"sample": 5000, "windows": 2}, []
    for place in (cluster[0], "off"):
        graph.refresh("sway", settings, force=True, ray=place)
        found.append(answers(graph))
    assert found[0] == found[1]
    assert len({chance for *_, chance in found[0]["forecasts"]}) > 1000


def test_a_local_cluster_uses_loopback_alone(cluster):
    lines = [line for process in ray_processes() for line in process.net_connections()]
    hosts = {end.ip.removeprefix("::ffff:") for line in lines for end in line[3:5] if end}
    assert hosts
    assert all(ip_address(host).is_loopback for host in hosts)


def test_a_local_cluster_has_no_cause_to_ask_which_cloud_it_is_in(cluster, monkeypatch):
    from ray._common.usage import usage_lib

    (head,) = (each for each in ray_processes() if "dashboard.py" in " ".join(each.cmdline()))
    monkeypatch.setattr(usage_lib, "get_cloud_from_metadata_requests", lambda: "asked")
    for home, cloud in ((head.environ()["HOME"], None), (cluster[1] / "another home", "asked")):
        found = usage_lib.get_cluster_config_to_report(f"{home}/ray_bootstrap_config.yaml")
        assert found.cloud_provider == cloud


def test_workers_elsewhere_cannot_use_a_server_on_loopback(graph, town, cluster, monkeypatch):
    graph.load(**town.tables)
    elsewhere = {"Alive": True, "Resources": {"CPU": 8}, "NodeManagerAddress": "another-machine"}
    monkeypatch.setattr(ray, "nodes", lambda: [elsewhere])
    with pytest.raises(InputError, match=r"another-machine.*Set NEO4J_URI"):
        graph.refresh("l-sidl", force=True, ray=cluster[0])
    assert answers(graph)["influences"] == []


def test_a_task_fails_with_its_own_error(graph, town, cluster):
    from swaygraph.distributed.ray_workers import RayWorkers

    address = graph.connection.address._replace(database="missing")
    reader = GraphReader(address, None, pd.Index([], dtype="str"), 0)
    tasks = RayWorkers(reader).map(GraphReader.around, reader, [pd.Index(["someone"])])
    with pytest.raises(ServerError, match=r"^Neo4j at .*missing"):
        list(tasks)


@pytest.mark.long
def test_a_command_joins_a_running_cluster(graph, town, cluster, command):
    graph.load(**town.tables)
    done = command("refresh", "--model", "friend-count", "--force", "--ray", cluster[0])
    assert "Ray has 2 cores" in done.stderr
    on_ray = answers(graph)
    graph.refresh("friend-count", force=True)
    assert on_ray == answers(graph)


def test_mistakes_are_named(graph, monkeypatch):
    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    for wrong in ("yes", "ray://127.0.0.1:1", "127.0.0.1:port"):
        with pytest.raises(InputError, match="HOST:PORT"):
            graph.refresh("popularity", ray=wrong)
        with pytest.raises(InputError, match="HOST:PORT"):
            Swaygraph(ray=wrong)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ServerError, match="Cannot use Ray at"):
            graph.refresh("popularity", ray=f"127.0.0.1:{deaf.getsockname()[1]}")
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r'pip install ".\[ray\]"'):
        graph.refresh("popularity", ray="local")
