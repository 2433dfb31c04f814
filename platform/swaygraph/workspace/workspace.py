"""A home, its graph and the graph's saved files: what every job works in."""

from pathlib import Path

from swaygraph.errors import InputError
from swaygraph.runs.artifact import Run
from swaygraph.runs.record import RunRecord
from swaygraph.schema.layout import InGraph
from swaygraph.schema.mapping import GraphMapping
from swaygraph.snapshot import Snapshot
from swaygraph.store.connection import Connection
from swaygraph.store.lease import Lease
from swaygraph.store.read.extract import GraphSource
from swaygraph.store.runs import published_among, recorded_runs
from swaygraph.store.tombstones import Tombstones
from swaygraph.times import Time, parse_time
from swaygraph.utils.progress import log
from swaygraph.workspace import suppressions
from swaygraph.workspace.home import Home
from swaygraph.workspace.staging import Staging


class Workspace(Home):
    @property
    def folder(self) -> Path:
        """This graph's files. One home can serve several databases without mixing them up."""
        return self.settings.graph_folder(str(self.connection.graph_id()))

    @property
    def staging(self) -> Staging:
        return Staging(self.folder, None if self.settings.neo4j_uri else self.server.data)

    @property
    def tombstones(self) -> Tombstones:
        return Tombstones(self.connection, self.settings)

    def connect(self, mapping: GraphMapping | None) -> Connection:
        """Nothing is read from a restored database before the home's opt-outs are back in it."""
        if self.is_restoring():
            with self.server.held():  # waits for a restore that is still at work
                if self.is_restoring():
                    log.warning("A restore was interrupted. Run it again.")
                    self.finish_restoring()
        return super().connect(mapping)

    def finish_restoring(self) -> bool:
        """Says whether anyone had to be erased."""
        with super().connect(None) as connection:
            return suppressions.reinstate(connection, self.settings)

    def run_folder(self, run: int) -> Path:
        return self.folder / InGraph.RUNS / str(run)

    def snapshot(self, as_of: Time | None = None) -> Snapshot:
        """The graph as of a time, by default just after its last action, less excluded users."""
        return Snapshot(GraphSource(self.connection), None if as_of is None else parse_time(as_of))

    def published_run(self) -> Run:
        if record := published_among(recorded_runs(self.connection)):
            return self.saved_run(record)
        raise InputError("Nothing is published yet. Run `swaygraph refresh`.")

    def saved_run(self, record: RunRecord) -> Run:
        return Run.open(self.run_folder(record.id), record.started_at)

    def lease(self, only_removing: bool = False) -> Lease:
        return Lease(self.connection, folder=self.settings.home, only_removing=only_removing)

    def is_restoring(self) -> bool:
        return not self.settings.neo4j_uri and self.settings.restore_mark.exists()
