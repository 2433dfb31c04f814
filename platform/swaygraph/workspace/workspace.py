"""A home, its graph and the graph's saved files: what every job works in."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swaygraph.errors import InputError, ServerError
from swaygraph.runs.artifact import Run
from swaygraph.runs.record import RunRecord
from swaygraph.schema.mapping import GraphMapping
from swaygraph.snapshot import Snapshot
from swaygraph.store import exclusions, faults, footprint
from swaygraph.store.connection import Connection
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import next_id, publish
from swaygraph.store.publish.values import finish_values
from swaygraph.store.read.extract import GraphSource
from swaygraph.store.runs import RESTORABLE, forget_runs, published_among, recorded_runs
from swaygraph.store.tombstones import Tombstones, is_erasing
from swaygraph.times import Time, parse_time
from swaygraph.utils import files
from swaygraph.utils.progress import log
from swaygraph.workspace import erasure, suppressions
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
        if self._is_restoring():
            with self.server.held():  # waits for a restore that is still at work
                if self._is_restoring():
                    log.warning("A restore was interrupted. Run it again.")
                    self.finish_restoring()
        return super().connect(mapping)

    def finish_restoring(self) -> bool:
        """Says whether anyone had to be erased."""
        with super().connect(None) as connection:
            return suppressions.reinstate(connection, self.settings)

    def run_folder(self, run: int) -> Path:
        return self.folder / "runs" / str(run)

    def snapshot(self, as_of: Time | None = None) -> Snapshot:
        """The graph as of a time, by default just after its last action, less excluded users."""
        return Snapshot(GraphSource(self.connection), None if as_of is None else parse_time(as_of))

    def published_run(self) -> Run:
        if record := published_among(recorded_runs(self.connection)):
            return self.saved_run(record)
        raise InputError("Nothing is published yet. Run `swaygraph refresh`.")

    def saved_run(self, record: RunRecord) -> Run:
        return Run.open(self.run_folder(record.id), record.started_at)

    def lease(self) -> Lease:
        return Lease(self.connection, folder=self.settings.home)

    @contextmanager
    def writing(self) -> Iterator[Lease]:
        """Take the lease, and first finish whatever an earlier writer left half done."""
        if self._is_restoring():
            self.close()
        if not self.settings.neo4j_uri and self.server.is_outgrown():
            self._restart_server()
        log.info("Writing to %s", self.connection.address)
        self.make(self.connection.graph_id())
        with self.lease() as lease:
            for folder in (self.folder, self.folder / "runs"):
                files.sweep(folder)
            exclusions.respell(lease)
            self.staging.finish(lease)
            if is_erasing(lease.connection):
                log.warning("Finishing an erasure that was interrupted.")
                self.finish_erasing(lease)
            self._finish_publishing(lease)
            finish_values(lease, self.folder)
            # Before as well as after, so that a full disk has its room back in time.
            self._prune(lease)
            # Twice too: the job may fail, and the graph may know more than the copy does.
            suppressions.save(lease.connection, self.settings)
            yield lease
            suppressions.save(lease.connection, self.settings)
            self._prune(lease)

    @contextmanager
    def withdrawing(self) -> Iterator[Lease]:
        """As `writing`, for a job that only leaves people out, and so harms nobody else's nodes."""
        if not footprint.has_gained_foreign_input(self.connection):
            with self.writing() as lease:
                yield lease
            return
        self.make(self.connection.graph_id())
        # This lease does not count their nodes as ours, so other writes are still refused.
        with Lease(self.connection, folder=self.settings.home, only_removing=True) as lease:
            yield lease
            suppressions.save(lease.connection, self.settings)

    def finish_erasing(self, lease: Lease) -> Counter[str]:
        tombstones = self.tombstones
        tombstones.require_keys()
        return erasure.carry_out(
            lease, tombstones, self.folder, erasure.unsearchable(self.settings)
        )

    def _is_restoring(self) -> bool:
        return not self.settings.neo4j_uri and self.settings.restore_mark.exists()

    def _restart_server(self) -> None:
        """Under the lease, so that no job is cut short. The next writer clears it away."""
        with self.server.held(), self.lease():
            log.info("The graph has outgrown the server's memory, so the server is restarted")
            launch = self.server.running()
            self.close()
            self.server.stop()
            self.server.start(browser=bool(launch and launch.browser_port))

    def _finish_publishing(self, lease: Lease) -> None:
        for record in recorded_runs(lease.connection):
            if record.status != "publishing":
                continue
            log.warning("Finishing the publish of run %d, which was interrupted.", record.id)
            try:
                publish(lease, self.saved_run(record))
            except (InputError, OSError, ValueError, ServerError) as error:
                if isinstance(error, ServerError) and not faults.rejected(error):
                    raise
                log.warning("That cannot be done, so the next publish will replace it. %s", error)

    def _prune(self, lease: Lease) -> None:
        """Keep the latest good runs and all since. Delete the rest, and folders never begun."""
        unused = next_id(lease.connection, "run")
        runs = recorded_runs(lease.connection)
        good = [run.id for run in runs if run.status in RESTORABLE][: self.settings.keep_runs]
        oldest = min(good, default=0)
        kept = {r.id for r in runs if r.id >= oldest or r.status in ("published", "publishing")}
        # This write also proves that the lease is still ours, before any file is deleted.
        forget_runs(lease, [run.id for run in runs if run.id not in kept])
        for folder in (self.folder / "runs").glob("[0-9]*"):
            if folder.name.isdigit() and unused > int(folder.name) not in kept:
                files.discard(folder)
