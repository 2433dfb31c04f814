"""The main job: find communities, extract, train and publish."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from swaygraph import times
from swaygraph.communities import keep_ids
from swaygraph.evaluation.backtest import Backtest
from swaygraph.evaluation.metrics import reliability
from swaygraph.files import atomically
from swaygraph.models.base import Model
from swaygraph.models.registry import BASELINES, Recipe
from swaygraph.models.saving import save_model
from swaygraph.predictions import predict_all
from swaygraph.progress import log
from swaygraph.runs import Part, Run
from swaygraph.snapshot import Snapshot
from swaygraph.store.connection import Connection
from swaygraph.store.extract import published_communities, read_nodes
from swaygraph.store.publish import next_id, publish
from swaygraph.workspace import Workspace


def refresh(
    workspace: Workspace,
    model: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    as_of: times.Time | None = None,
    horizon: times.Duration | None = None,
    seed: int = 0,
    force: bool = False,
) -> pd.DataFrame:
    """Learn from the graph and publish the answers onto it. Returns one row about the run."""
    started_at = times.now()
    name = model or workspace.settings.model
    configured = workspace.settings.model_settings.get(name, {})
    recipe = Recipe.of(name, {**configured, **(settings or {})}, preset, seed)
    length = times.parse_duration(horizon or workspace.settings.horizon)

    with workspace.writing() as lease:
        log.info("Reading the graph")
        snapshot = workspace.snapshot(as_of)
        backtest = Backtest(snapshot, length)
        log.info("Testing %s on the last %s", name, times.format_duration(backtest.horizon))
        trial = backtest.run(recipe)
        baselines = {other: backtest.run(Recipe.of(other)).metrics for other in BASELINES}
        if not trial.metrics:
            log.warning("Too little happened lately to test or calibrate the model.")

        log.info("Training %s as of %s", name, times.format_time(snapshot.as_of))
        fitted = recipe.fit(snapshot, length)
        fitted.calibration = trial.calibration
        predictions = _predict(workspace.connection, fitted, snapshot, length)

        number = next_id(workspace.connection, "run")
        folder = workspace.run_folder(number)
        run = Run(
            folder,
            number,
            name,
            snapshot.as_of,
            length,
            started_at,
            trial.metrics,
            baselines,
            reliability(*trial.judged).to_dict("records"),
        )
        with atomically(folder) as draft:
            run.write(predictions, draft)
            save_model(recipe, fitted, draft)
        publish(lease, Run.open(folder))
    return _summary(run, predictions)


def _predict(connection: Connection, model: Model[Any], snapshot: Snapshot, horizon: int) -> Part:
    if not snapshot.history().live.any():
        log.warning("There are no ties, so this run writes forecasts only.")
    communities = keep_ids(
        snapshot.communities(), published_communities(connection), next_id(connection, "community")
    )
    log.info("Scoring ties and forecasts")
    everyone = read_nodes(connection, "users").index
    return predict_all(model.forecaster(snapshot), horizon, everyone, communities)


def _summary(run: Run, predictions: Part) -> pd.DataFrame:
    row = {
        "run": run.id,
        "model": run.model,
        "as_of": times.to_datetime(run.as_of),
        "horizon": times.format_duration(run.horizon),
        "users": len(predictions.users),
        "communities": predictions.users["community"].nunique(),
        "influences": len(predictions.influences),
        "forecasts": len(predictions.forecasts),
    }
    return pd.DataFrame([row | run.metrics])
