"""Making a run's arrays again: after a rollback, a restore, an erasure or an upgrade."""

import os
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path

from swaygraph.errors import SwaygraphError
from swaygraph.evaluation.backtest import Backtest
from swaygraph.models.base import Forecaster
from swaygraph.models.registry import Recipe
from swaygraph.models.saving import load_model, save_model
from swaygraph.runs.artifact import Run
from swaygraph.schema.layout import InRun
from swaygraph.scoring.candidates import Candidates
from swaygraph.serving.run_arrays import Extent, RunArrays, save_run_arrays
from swaygraph.snapshot import Snapshot
from swaygraph.store.read.extract import GraphSource
from swaygraph.store.read.present import GraphState, graph_state
from swaygraph.utils import files
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace


def write_arrays(
    forecaster: Forecaster, snapshot: Snapshot, before: GraphState, horizon: int, folder: Path
) -> None:
    """`before` is from just before the snapshot's records were read."""
    history = forecaster.history
    forecaster.allot_seats(len(snapshot.everyone) - history.n_users)
    trending = history.items.index[Candidates.chosen(history, horizon).trending]
    extent = Extent(snapshot.end_of_data, before.edges, before.loaded_at)
    save_run_arrays(forecaster, trending.tolist(), extent, folder)


def rebuild_arrays(workspace: Workspace, run: Run, has_lease: bool = False) -> RunArrays:
    """From the graph as of the run. They are kept in its folder, unless that cannot be done now."""
    recipe, model = load_model(run.folder, workspace.settings.device)
    log.info("Preparing run %d for questions, which reads the whole graph once", run.id)
    before, source = graph_state(workspace.connection), GraphSource(workspace.connection)
    communities = run.communities().drop(source.left_out, errors="ignore")
    snapshot, outdated = Snapshot(source, run.as_of, communities), model.is_outdated()
    forecaster = _refitted(run, recipe, snapshot) if outdated else model.forecaster(snapshot)

    beside = run.folder.parent if os.access(run.folder.parent, os.W_OK) else None
    with tempfile.TemporaryDirectory("", files.PARTIAL, beside, True) as scratch:
        draft, place = Path(scratch, InRun.ARRAYS), run.folder / InRun.ARRAYS
        write_arrays(forecaster, snapshot, before, run.horizon, draft)
        arrays = RunArrays(draft, forecaster.model)
        lease = nullcontext() if has_lease else workspace.lease(only_removing=True)
        with suppress(SwaygraphError, OSError), lease:
            # An erasure meanwhile has deleted what could hold its users, and it stays deleted.
            if graph_state(workspace.connection).identity == before.identity:
                if place.exists():
                    files.discard(place)
                if outdated:
                    save_model(recipe, forecaster.model, run.folder)
                with files.atomically(place) as final:
                    draft.rename(final)
    return arrays


def _refitted(run: Run, recipe: Recipe, snapshot: Snapshot) -> Forecaster:
    log.warning(
        "Run %d's model is of an earlier version, and is fitted again from its settings. Its "
        "forecasts will differ from the stored ones until the next refresh.",
        run.id,
    )
    return Backtest(snapshot, run.horizon).run(recipe).carried_forward(snapshot, run.horizon)
