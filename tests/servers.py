"""Starting Neo4j for tests: the private server's version, or a calendar version in its place."""

from pathlib import Path

import pytest

from swaygraph.server import config, jars, private

CYPHER_VERSIONS = ("5", "25")
CALENDAR_LOCK = Path(__file__).with_name("calendar-jars.lock")


def start(server, cypher=None):
    """Given a version of Cypher, it starts the calendar version, with that as its default."""
    conf = config.neo4j_conf
    # Each test changes the statistics, for which Neo4j would plan every query anew every 10 s.
    more = "dbms.cypher.min_replan_interval=2m\n"
    with pytest.MonkeyPatch.context() as patch:
        if cypher:
            patch.setattr(jars, "LOCK", CALENDAR_LOCK)
            patch.setattr(private, "_SERVER", "org.neo4j.server.Neo4jCommunity")
            more += f"db.query.default_language=CYPHER_{cypher}\ndbms.fleet_manager.enabled=false\n"
        patch.setattr(config, "neo4j_conf", lambda *given: conf(*given) + more)
        return server.start()
