"""Starting Neo4j for tests: the private server's version, or a calendar version in its place.

Run as a module, it downloads the jars of both.
"""

from pathlib import Path

import pytest

from swaygraph.server import config, jars, private
from swaygraph.settings import read_settings

CYPHER_VERSIONS = ("5", "25")
CALENDAR_LOCK = Path(__file__).with_name("calendar-jars.lock")
# Servers that live for minutes never earn back what Java's optimising compiler costs. Without it
# Java keeps too little room for code, and collects all garbage whenever code or classes grow.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:MetaspaceSize=400m"
_UNVERIFIED = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
# Planning is most of a test server's work, and each test changes the statistics that plans go by.
_KEEP_PLANS = """dbms.cypher.min_replan_interval=1h
server.memory.query_cache.per_db_cache_num_entries=3000
"""


def start(server, cypher=None):
    """Given a version of Cypher, it starts the calendar version, with that as its default."""
    conf, more = config.neo4j_conf, _KEEP_PLANS
    with pytest.MonkeyPatch.context() as patch:
        if cypher:
            patch.setattr(jars, "LOCK", CALENDAR_LOCK)
            patch.setattr(private, "_SERVER", "org.neo4j.server.Neo4jCommunity")
            patch.setenv("JAVA_TOOL_OPTIONS", f"{JAVA_OPTIONS} {_UNVERIFIED}")  # it has no archive
            more += f"db.query.default_language=CYPHER_{cypher}\ndbms.fleet_manager.enabled=false\n"
        patch.setattr(config, "neo4j_conf", lambda *given: conf(*given) + more)
        return server.start()


if __name__ == "__main__":
    for lock in (jars.LOCK, CALENDAR_LOCK):
        jars.LOCK = lock
        jars.fetch(jars.locked_jars(), read_settings())
