"""What happens around every job that writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swaygraph.runs.retention import awaited
from swaygraph.schema.layout import InGraph, InRun
from swaygraph.store import exclusions, footprint
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import next_id
from swaygraph.store.runs import RESTORABLE, forget_runs, recorded_runs
from swaygraph.utils import files
from swaygraph.utils.progress import log
from swaygraph.workspace import suppressions
from swaygraph.workspace.recovery import recover
from swaygraph.workspace.workspace import Workspace


@contextmanager
def writing(workspace: Workspace) -> Iterator[Lease]:
    """Take the lease, and first finish whatever an earlier writer left half done."""
    if workspace.is_restoring():
        workspace.close()
    if not workspace.settings.neo4j_uri and workspace.server.is_outgrown():
        _restart_server(workspace)
    log.info("Writing to %s", workspace.connection.address)
    workspace.make(workspace.connection.graph_id())
    with workspace.lease() as lease:
        exclusions.respell(lease)
        recover(workspace, lease)
        # Before as well as after: the job may fail, and a full disk needs its room back in time.
        _prune(workspace, lease)
        suppressions.save(lease.connection, workspace.settings)
        yield lease
        suppressions.save(lease.connection, workspace.settings)
        _prune(workspace, lease)


@contextmanager
def withdrawing(workspace: Workspace) -> Iterator[Lease]:
    """As `writing`, for a job that only leaves people out, and so harms nobody else's nodes."""
    if not footprint.has_gained_foreign_input(workspace.connection):
        with writing(workspace) as lease:
            yield lease
        return
    workspace.make(workspace.connection.graph_id())
    # This lease does not count their nodes as ours, so other writes are still refused.
    with workspace.lease(only_removing=True) as lease:
        yield lease
        suppressions.save(lease.connection, workspace.settings)


def _restart_server(workspace: Workspace) -> None:
    """Under the lease, so that no job is cut short. The next writer clears it away."""
    server = workspace.server
    with server.held(), workspace.lease():
        log.info("The graph has outgrown the server's memory, so the server is restarted")
        launch = server.running()
        workspace.close()
        server.stop()
        server.start(browser=bool(launch and launch.browser_port))


def _prune(workspace: Workspace, lease: Lease) -> None:
    """Keep the latest good runs, all since, and those that the track record waits for.

    Other runs' folders are deleted, and so are saved profiles.
    Only the published run keeps its arrays, which are large, and can be made again.
    """
    unused = next_id(lease.connection, "run")
    runs = recorded_runs(lease.connection)
    good = [run.id for run in runs if run.status in RESTORABLE][: workspace.settings.keep_runs]
    oldest = min(good, default=0)
    shown = {run.id for run in runs if run.status in ("published", "publishing")}
    kept = shown | {run.id for run in runs if run.id >= oldest}
    kept |= awaited(runs) if workspace.settings.track_record else set()
    profiles = list(workspace.folder.glob(f"{InGraph.VALUES}/[!.]*"))
    # This write also proves that the lease is still ours, before any file is deleted.
    forget_runs(lease, [run.id for run in runs if run.id not in kept])
    for folder in workspace.folder.glob(f"{InGraph.RUNS}/[0-9]*"):
        if folder.name.isdigit() and unused > int(folder.name) not in kept:
            files.discard(folder)
    arrays = (workspace.run_folder(number) / InRun.ARRAYS for number in kept - shown)
    for folder in [*profiles, *filter(Path.exists, arrays)]:
        files.discard(folder)
