"""The published run's model, looking at the graph."""

from contextlib import suppress
from typing import Any

from swaygraph.errors import SwaygraphError
from swaygraph.evaluation.backtest import Backtest, carried_forward
from swaygraph.evaluation.level import hold_to_recent_rate
from swaygraph.models.base import Forecaster, Model
from swaygraph.models.registry import Recipe
from swaygraph.models.saving import load_model, save_model
from swaygraph.runs.artifact import Run
from swaygraph.snapshot import Snapshot
from swaygraph.store.read.extract import GraphSource
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace


def forecaster_of(
    workspace: Workspace, run: Run, source: GraphSource | None = None, as_of: int | None = None
) -> Forecaster:
    """As of the run, or of a later time; without the users whom the source leaves out."""
    run.require_forecasts()
    recipe, model = load_model(run.folder, workspace.settings.device)
    source = source or GraphSource(workspace.connection)
    communities = run.communities().drop(source.left_out, errors="ignore")
    if model.is_outdated():
        model = _refitted(workspace, run, recipe, Snapshot(source, run.as_of, communities))
    return model.forecaster(Snapshot(source, as_of or run.as_of, communities))


def _refitted(workspace: Workspace, run: Run, recipe: Recipe, snapshot: Snapshot) -> Model[Any]:
    log.warning(
        "Run %d's model is of an earlier version, and is fitted again from its settings. Its "
        "forecasts will differ from the stored ones until the next refresh.",
        run.id,
    )
    tested = Backtest(snapshot, run.horizon).run(recipe).model
    model = carried_forward(tested, recipe, snapshot, run.horizon)
    hold_to_recent_rate(model.forecaster(snapshot), run.horizon)
    # A reader may be unable to write. And if an erasure has deleted the model, it stays deleted.
    with suppress(SwaygraphError, OSError), workspace.lease(only_removing=True):
        load_model(run.folder)
        save_model(recipe, model, run.folder)
    return model
