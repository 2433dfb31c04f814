import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from swaygraph.server.private import USERNAME, PrivateServer
from swaygraph.settings import read_settings
from swaygraph.simulation import simulate_town
from swaygraph_jobs import Swaygraph
from tests.helpers import empty

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

KEPT = {"SWAYGRAPH_DATA", "SWAYGRAPH_CACHE", "SWAYGRAPH_MAVEN_MIRROR"}


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test can see the developer's own server, home or swaygraph.toml."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(("NEO4J_", "SWAYGRAPH_")) and name not in KEPT:
                patch.delenv(name)
        # Servers that live for seconds never earn back what Java's optimising compiler costs.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        patch.setenv("SWAYGRAPH_HEAP", "1500m")
        patch.setenv("SWAYGRAPH_PAGE_CACHE", "512m")
        patch.setenv("SWAYGRAPH_DEVICE", "cpu")  # many tests compare to the last digit
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def server(isolated, tmp_path_factory):
    """The real Neo4j that most tests share, and that this fixture alone starts and stops."""
    private = PrivateServer(read_settings(home=tmp_path_factory.mktemp("shared") / "home"))
    private.start()
    yield private
    private.stop()


@pytest.fixture
def graph(server, tmp_path, monkeypatch):
    """An empty graph and a new home. Commands run by the test find both in the environment."""
    monkeypatch.setenv("NEO4J_URI", server.running().uri)
    monkeypatch.setenv("NEO4J_USERNAME", USERNAME)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    monkeypatch.setenv("SWAYGRAPH_HOME", str(tmp_path / "home"))
    with Swaygraph() as workspace:
        empty(workspace)
        yield workspace


@pytest.fixture
def own_server(tmp_path):
    """A home with a private server of its own, for tests that stop or kill it."""
    with Swaygraph(tmp_path / "own home é") as workspace:
        yield workspace
        workspace.db_stop()


@pytest.fixture
def command(tmp_path):
    """Run the command line as a user would, in the test's folder."""

    def run(*words, status=0):
        argv = [sys.executable, "-m", "swaygraph_jobs", *map(str, words)]
        done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def town():
    return simulate_town(users=150, actions_per_user=30, influence=1.5, seed=1)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SWAYGRAPH_DATA"):
        pytest.skip("set SWAYGRAPH_DATA to the folder of public data sets")
    return Path(os.environ["SWAYGRAPH_DATA"])
