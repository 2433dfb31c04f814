"""Publishing an earlier run again."""

from contextlib import suppress

import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.runs.record import RunRecord
from swaygraph.schema.layout import InRun
from swaygraph.store.publish.predictions import publish
from swaygraph.store.runs import RESTORABLE, published_among, recorded_runs
from swaygraph.workspace.rebuilding import rebuild_arrays
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing


def rollback(workspace: Workspace, run: int | None = None) -> pd.DataFrame:
    """Restore a run's answers and model; by default, the one before the published one."""
    with writing(workspace) as lease:
        chosen = _choose(recorded_runs(lease.connection), run)
        saved = workspace.saved_run(chosen)
        saved.require_readable()
        # Its answers roll back even if it has no model, or the graph can no longer be read.
        with suppress(InputError):
            saved.require_forecasts()
            if not (saved.folder / InRun.ARRAYS).exists():
                rebuild_arrays(workspace, saved, has_lease=True)
        publish(lease, saved)
    row = {"run": saved.id, "model": saved.model, "as_of": times.to_datetime(saved.as_of)}
    return pd.DataFrame([row])


def _choose(runs: list[RunRecord], wanted: int | None) -> RunRecord:
    kept = {run.id: run for run in runs if run.status in RESTORABLE}
    if wanted is None:
        # After a publish that cannot be finished, the way back is to the last that was.
        latest = shown.id if (shown := published_among(runs, even_partly=True)) else 0
        earlier = [r.id for r in kept.values() if r.id < latest and r.status != "rolled-back"]
        if not earlier:
            raise InputError("There is no earlier run to go back to.")
        wanted = max(earlier)
    if wanted not in kept:
        choices = ", ".join(map(str, sorted(kept))) or "none"
        raise InputError(f"Run {wanted} cannot be restored. The runs that can: {choices}.")
    return kept[wanted]
