"""Finishing what an earlier writer left half done."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from swaygraph.errors import InputError, ServerError
from swaygraph.runs.record import RunRecord
from swaygraph.schema.layout import InGraph
from swaygraph.store import faults
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import publish
from swaygraph.store.publish.values import being_written
from swaygraph.store.read.consistency import last_load
from swaygraph.store.runs import recorded_runs
from swaygraph.store.tombstones import is_erasing
from swaygraph.utils import files
from swaygraph.utils.progress import log
from swaygraph.workspace import erasure
from swaygraph.workspace.staging import SetAside, resume_values
from swaygraph.workspace.workspace import Workspace


class _Unfinished(NamedTuple):
    """After a failure that `is_lasting`, it is given up, so that it holds up no other work."""

    what: str
    finish: Callable[[], object]
    is_lasting: Callable[[Exception], bool] = lambda _: False
    advice: str = ""


def recover(workspace: Workspace, lease: Lease) -> None:
    kinds = [workspace.folder / name for name in (InGraph.RUNS, InGraph.VALUES)]
    runs = workspace.folder.glob(f"{InGraph.RUNS}/[0-9]*")
    for folder in [workspace.folder, *kinds, *runs, *workspace.staging.folders]:
        files.sweep(folder)
    for work in _unfinished(workspace, lease):
        log.warning("Finishing %s, which was interrupted.", work.what)
        try:
            work.finish()
        except Exception as error:
            if not work.is_lasting(error):
                raise
            log.warning("%s%s", work.advice, error)


def _unfinished(workspace: Workspace, lease: Lease) -> Iterator[_Unfinished]:
    """Each is looked for once those before it are done: an erasure deletes saved profiles."""
    connection, staging = lease.connection, workspace.staging
    for saved in staging.pending():
        yield _Unfinished("a load", partial(staging.resume, lease, saved), _is_set_aside)
    if last_load(connection).loading:
        log.warning("The last load is incomplete. Run it again, or use the home that began it.")
    if is_erasing(connection):
        yield _Unfinished("an erasure", partial(erasure.carry_out, lease, workspace.settings))
    for run in recorded_runs(connection):
        if run.status == "publishing":
            again = partial(_publish, workspace, lease, run)
            advice = "That cannot be done, so the next publish will replace it. "
            yield _Unfinished(f"the publish of run {run.id}", again, _would_recur, advice)
    for saved in workspace.folder.glob(f"{InGraph.VALUES}/[!.]*"):
        if saved.name == being_written(connection):
            again = partial(resume_values, lease, saved)
            advice = "That cannot be done. Run `swaygraph values forecast`. "
            yield _Unfinished("the writing of value profiles", again, _server_is_there, advice)


def _publish(workspace: Workspace, lease: Lease, run: RunRecord) -> None:
    publish(lease, workspace.saved_run(run))


def _is_set_aside(error: Exception) -> bool:
    return isinstance(error, SetAside)


def _would_recur(error: Exception) -> bool:
    return isinstance(error, InputError | OSError | ValueError) or faults.rejected(error)


def _server_is_there(error: Exception) -> bool:
    """Profiles can be computed again, so they are given up more readily than a run."""
    return _would_recur(error) or (isinstance(error, ServerError) and not faults.unreachable(error))
