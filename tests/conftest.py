import json
import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

from swaygraph.server.private import USERNAME, PrivateServer
from swaygraph.settings import read_settings
from swaygraph.simulation import simulate_town
from swaygraph.utils.progress import log
from tests import class_sharing, servers
from tests.attaching import wipe
from tests.forking import run_module
from tests.helpers import Inspectable, empty, execute, unlisted

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

KEPT = {"SWAYGRAPH_DATA", "SWAYGRAPH_CACHE", "SWAYGRAPH_MAVEN_MIRROR"}
QUICK_SWAY = {"windows": 2, "sample": 40_000}
MARKS = {
    "server": {"server", "own_server"},
    "browser": {"page"},
    "slow": {"command", "data"},
}
# Files in which most tests train models.
SLOW_FILES = "attribution conformance devices hubs level retrieval sidl sway tasks value_models"


def pytest_addoption(parser):
    meaning = "Share a calendar version of Neo4j, whose default is this version of Cypher."
    parser.addoption("--calendar", choices=servers.CYPHER_VERSIONS, help=meaning)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time of their making, and workers must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Mark tests by their fixtures. Files of quick tests go last, so workers finish together."""
    if config.getoption("calendar"):  # which only the shared server would be
        items[:] = [item for item in items if "server" in item.fixturenames]
    for item in items:
        for mark, fixtures in MARKS.items():
            if fixtures.intersection(item.fixturenames):
                item.add_marker(mark)
        if item.path.stem.removeprefix("test_") in SLOW_FILES.split():
            item.add_marker("slow")
    shared = {item.path for item in items if "server" in item.fixturenames}
    long = {item.path for item in items if any(map(item.get_closest_marker, MARKS))}
    items.sort(key=lambda item: (item.path not in shared, item.path not in long))


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test can see the developer's own server, home or swaygraph.toml."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(("NEO4J_", "SWAYGRAPH_")) and name not in KEPT:
                patch.delenv(name)
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        java = f'{servers.JAVA_OPTIONS} "-XX:SharedArchiveFile={class_sharing.archive()}"'
        patch.setenv("JAVA_TOOL_OPTIONS", java)
        # Or every command would compile our modules again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("SWAYGRAPH_HEAP", "1500m")
        patch.setenv("SWAYGRAPH_PAGE_CACHE", "512m")
        patch.setenv("SWAYGRAPH_DEVICE", "cpu")  # many tests compare to the last digit
        yield


@pytest.fixture(autouse=True)
def plain_logging():
    """A command that runs in this process sets up the log, which the next test must not inherit."""
    yield
    log.setLevel(logging.NOTSET)
    logging.root.handlers = [
        h for h in logging.root.handlers if type(h) is not logging.StreamHandler
    ]


@pytest.fixture(scope="session")
def server(isolated, tmp_path_factory, town, pytestconfig):
    """The real Neo4j that most tests share, and that this fixture alone starts and stops."""
    folder, cypher = tmp_path_factory.mktemp("shared"), pytestconfig.getoption("calendar")
    private = PrivateServer(read_settings(home=folder / "home"))
    with pytest.MonkeyPatch.context() as patch:
        listing = f'"-XX:DumpLoadedClassList={folder}/%p.txt"'
        patch.setenv("JAVA_TOOL_OPTIONS", listing, prepend=" ")
        launch = servers.start(private, cypher)
    try:
        # Only a whole run earns back the time that the archive takes to make.
        first = os.environ.get("PYTEST_XDIST_WORKER") == "gw0"
        if (
            first
            and not (cypher or pytestconfig.option.markexpr)
            and not class_sharing.fits(private)
        ):
            with Inspectable(private.settings.home) as workspace:
                workspace.load(**town.tables)
                workspace.refresh("friend-count")
                wipe(workspace)
            class_sharing.save(private, folder / f"pid{launch.pid}.txt")
        yield private
    finally:
        private.stop()


@pytest.fixture
def graph(server, tmp_path, monkeypatch, request):
    """An empty graph and a new home. Commands run by the test find both in the environment."""
    monkeypatch.setenv("NEO4J_URI", server.running().uri)
    monkeypatch.setenv("NEO4J_USERNAME", USERNAME)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    monkeypatch.setenv("SWAYGRAPH_HOME", str(tmp_path / "home"))
    # Which changes no tie. The models' own tests, and the one on meetup, use the defaults.
    if "default_model" not in request.keywords:
        monkeypatch.setenv("SWAYGRAPH_MODEL_SETTINGS", json.dumps({"sway": QUICK_SWAY}))
    with Inspectable() as workspace:
        empty(workspace)
        workspace.close()  # or it would go on with the mapping that the last test's graph had
        if "data" in request.fixturenames:  # plans for a small graph may not do for a large one
            execute(workspace, "CALL db.clearQueryCaches()")
        yield workspace
    assert unlisted(workspace.settings.home) == [], "add these to schema/layout.py"


@pytest.fixture
def own_server(tmp_path):
    """A home with a private server of its own, for tests that stop or kill it."""
    with Inspectable(tmp_path / "own home é") as workspace:
        yield workspace
        workspace.db_stop()
    assert unlisted(workspace.settings.home) == [], "add these to schema/layout.py"


@pytest.fixture
def command(tmp_path):
    """Run the command line as a user would, in the test's folder."""

    def run(*words, status=0):
        done = run_module("swaygraph_jobs", *words, cwd=tmp_path)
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
