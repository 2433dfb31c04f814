"""A short check of a calendar version of Neo4j. `make test-calendar` is the long one."""

from pathlib import Path

import pytest
from neo4j.exceptions import Neo4jError

import swaygraph_cypher
from swaygraph.schema.mapping import GraphMapping
from swaygraph.server.private import PrivateServer
from swaygraph.settings import read_settings
from swaygraph.store.schema import QueryTemplate, Schema
from tests import servers
from tests.attaching import MAPPING
from tests.helpers import Inspectable, execute

pytestmark = pytest.mark.server

ROOT = Path(swaygraph_cypher.__file__).parent
NAMES = sorted(str(path.relative_to(ROOT).with_suffix("")) for path in ROOT.rglob("*.cypher"))


@pytest.fixture(scope="module")
def calendar(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calendar")
    server = PrivateServer(read_settings(home=folder / "server"))
    try:
        login = {"neo4j_uri": servers.start(server, "25").uri, "neo4j_password": server.password}
        with Inspectable(folder / "home", **login) as workspace:
            yield workspace
    finally:
        server.stop()


def test_it_loads_and_refreshes(calendar, town):
    assert calendar.db_status().loc[0, ["neo4j", "gds"]].tolist() == ["2026.01.3", "2.26.0"]
    assert execute(calendar, "LET only = 25 RETURN only") == {(25,)}
    calendar.load(**town.tables)
    run = calendar.refresh("friend-count").iloc[0]
    assert run["communities"] > 1
    assert len(calendar.export_influence()) == run["influences"] == len(town.truth)


def queries():
    """Those of a loaded graph, and of an attached one, which has the conversions written in."""
    loaded, attached = Schema(), Schema(GraphMapping(attach=MAPPING), plain_times=True)
    for name in NAMES:
        is_type = "<kind>]" in swaygraph_cypher.text(name)
        template = QueryTemplate(name, "ACTED_ON" if is_type else "User", "id", "Item")
        if "attached/" in name:
            yield name, attached.query(template)
        elif not name.startswith("convert/"):
            yield name, loaded.query(template)
    for name in ("extract/items", "extract/users"):
        yield f"{name}, attached", attached.query(name)
    yield "extract/actions, attached", Schema(attached.mapping).query("extract/actions")


@pytest.mark.parametrize("version", [pytest.param("5", marks=pytest.mark.long), "25"])
def test_every_query_can_be_planned(calendar, version):
    refused = {}
    for name, text in queries():
        try:
            execute(calendar, f"CYPHER {version} EXPLAIN {text}")
        except Neo4jError as error:
            refused[name] = error.message
    assert refused == {}
