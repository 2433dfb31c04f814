"""A large first load into the private server, through Neo4j's offline importer.

The new database is built aside, together with the staged rows that the importer does not take, and
one rename puts both in place. So a load that is killed is either absent, or finished by the next
writer.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from swaygraph.schema.layout import InGraph
from swaygraph.schema.tables import Tables
from swaygraph.store.ingest import import_files
from swaygraph.store.lease import Lease
from swaygraph.store.probes import is_untouched
from swaygraph.utils.progress import log
from swaygraph.workspace import staging
from swaygraph.workspace.workspace import Workspace

LEAST_ROWS = 300_000  # of ties and actions; with fewer, one more start of Java does not pay


@contextmanager
def stopped_if_empty(workspace: Workspace, tables: Tables) -> Iterator[bool]:
    """Whether to import these tables. If so there is no database, and other commands wait."""
    settings, server = workspace.settings, workspace.server
    size = sum(len(rows) for name, rows in tables.items() if name in import_files.TYPES)
    if (
        settings.neo4j_uri
        or settings.attach
        or size < LEAST_ROWS
        or not import_files.can_read(tables)
    ):
        yield False
        return
    with server.held():
        if not server.has_database() or _discard_if_blank(workspace):
            yield True
            return
    yield False


def import_tables(workspace: Workspace, tables: Tables) -> import_files.Numbered:
    """Inside `stopped_if_empty`. Afterwards the server runs, and holds all of the tables."""
    server = workspace.server
    log.info("Writing to a new database in %s, with the offline importer", server.folder)
    graph = import_files.numbered(tables)
    rest = {name: rows for name, rows in tables.items() if name not in graph.tables}
    with server.new_data() as data:
        server.run_importer(data, import_files.write_files(graph, data.parent))
        if rest:
            staging.stage_load(data / InGraph.STAGED, rest)
    with workspace.lease() as lease:
        for saved in workspace.staging.pending():
            workspace.staging.apply(lease, saved, rest)
    return graph


def _discard_if_blank(workspace: Workspace) -> bool:
    workspace.begin()
    server, connection = workspace.server, workspace.connection
    launch = server.running()
    # Neo4j Browser may be in somebody's hands, who would not expect the server to go away.
    if (launch and launch.browser_port) or not is_untouched(connection):
        return False
    # This lease leaves no mark, and its witness goes with the database.
    with Lease(connection, folder=server.data, only_removing=True):
        if blank := is_untouched(connection):
            workspace.close()
            server.discard_data()
    return blank
