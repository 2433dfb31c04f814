"""A home, its graph and the graph's saved files: what every job works in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swaygraph import files
from swaygraph.errors import InputError
from swaygraph.home import Home
from swaygraph.progress import log
from swaygraph.runs import Run
from swaygraph.server.private import make_home
from swaygraph.snapshot import Snapshot
from swaygraph.staging import staged
from swaygraph.store.extract import GraphSource
from swaygraph.store.lease import Lease
from swaygraph.store.load import write_tables
from swaygraph.store.publish import publish, run_with_status
from swaygraph.times import Time, parse_time


class Workspace(Home):
    @property
    def folder(self) -> Path:
        """This graph's files. One home can serve several databases without mixing them up."""
        return self.settings.home / "graphs" / str(self.connection.graph_id())

    @property
    def staged_folder(self) -> Path:
        return self.folder / "staged"

    def run_folder(self, run: int) -> Path:
        return self.folder / "runs" / str(run)

    def snapshot(self, as_of: Time | None = None) -> Snapshot:
        """The graph as of a time; by default, just after its last action."""
        return Snapshot(GraphSource(self.connection), None if as_of is None else parse_time(as_of))

    def published_run(self) -> Run:
        run = run_with_status(self.connection, "published")
        if run is None:
            raise InputError("Nothing is published yet. Run `swaygraph refresh`.")
        return Run.open(self.run_folder(run))

    @contextmanager
    def writing(self) -> Iterator[Lease]:
        """Take the lease, and first finish whatever an earlier writer left half done."""
        log.info("Writing to %s", self.connection.address)
        make_home(self.settings.home)
        with Lease(self.connection) as lease:
            self._finish_interrupted(lease)
            yield lease

    def _finish_interrupted(self, lease: Lease) -> None:
        for folder in (self.folder, self.folder / "runs"):
            files.sweep(folder)
        if self.staged_folder.exists():
            log.warning("Finishing a load that was interrupted.")
            write_tables(lease, staged(self.staged_folder))
            files.discard(self.staged_folder)
        run = run_with_status(self.connection, "publishing")
        # A run from another home cannot be finished here; the next publish overwrites it.
        if run is not None and self.run_folder(run).exists():
            log.warning("Finishing the publish of run %d, which was interrupted.", run)
            publish(lease, Run.open(self.run_folder(run)))
