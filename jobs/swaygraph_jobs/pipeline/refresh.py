"""The main job: find communities, extract, train, judge and publish."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import pandas as pd

from swaygraph import times
from swaygraph.analysis.bots import implausible_accounts
from swaygraph.analysis.communities import keep_ids
from swaygraph.distributed.ray_session import workers_at
from swaygraph.errors import InputError, RefusedError
from swaygraph.evaluation.backtest import Backtest, Trial, require_dated_actions
from swaygraph.evaluation.level import why_no_forecasts
from swaygraph.evaluation.metrics import reliability
from swaygraph.history.history import History
from swaygraph.history.workers import Workers
from swaygraph.models.base import Forecaster
from swaygraph.models.registry import BASELINES, Recipe
from swaygraph.models.saving import save_model
from swaygraph.runs import gate
from swaygraph.runs.artifact import Part, Run
from swaygraph.runs.cautions import cautions, imported_hours
from swaygraph.runs.input_stats import input_figures
from swaygraph.runs.record import RunRecord
from swaygraph.schema.layout import InRun
from swaygraph.scoring.batch import Predictions, predict_all
from swaygraph.scoring.turnout import open_events
from swaygraph.settings import ray_place
from swaygraph.snapshot import Snapshot
from swaygraph.store import exclusions
from swaygraph.store.connection import Connection
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import next_id, publish
from swaygraph.store.read.extract import GraphSource, published_communities
from swaygraph.store.read.present import graph_state
from swaygraph.store.read.subgraphs import GraphReader
from swaygraph.store.runs import record_status, recorded_runs, reserve_id
from swaygraph.utils.files import atomically
from swaygraph.utils.progress import log
from swaygraph.workspace.discounts import without_withdrawn
from swaygraph.workspace.rebuilding import write_arrays
from swaygraph.workspace.track_record import update_track_record
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.pipeline.influence import weigh_influence


class Plan(NamedTuple):
    """What a refresh is to do. With no `as_of`, it is as of the end of the data."""

    recipe: Recipe
    as_of: int | None
    horizon: int
    started_at: int
    force: bool
    exact: bool = False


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
    exact: bool = False,
    ray: str | None = None,
) -> pd.DataFrame:
    """Learn from the graph and publish the answers onto it. Returns one row about the run.

    `as_of` may be "now". Raises RefusedError if the quality gate objects, unless `force` is set.
    `exact` also rewrites the stored values that are within the tolerance of the new ones.
    `ray` says where tasks run: "off", "local", "auto" or a cluster's HOST:PORT.
    """
    started_at, moment = times.now(), times.parse_as_of(as_of)
    recipe = configured(workspace, model or workspace.settings.model, settings, preset, seed)
    length = times.parse_duration(horizon or workspace.settings.horizon)
    plan = Plan(recipe, moment, length, started_at, force, exact)
    return learn_and_publish(workspace, plan, ray)


def configured(
    workspace: Workspace,
    name: str,
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
    seed: int = 0,
) -> Recipe:
    """The home's settings for a model, with these on top."""
    chosen = {**workspace.settings.model_settings.get(name, {}), **(settings or {})}
    return Recipe.of(name, chosen, preset, seed, workspace.settings.device)


def learn_and_publish(workspace: Workspace, plan: Plan, ray: str | None = None) -> pd.DataFrame:
    place = ray_place(ray or workspace.settings.ray)
    recipe = plan.recipe
    setup = json.dumps([recipe.name, recipe.settings, recipe.seed, plan.horizon], sort_keys=True)
    with writing(workspace) as lease:
        with workers_at(place) as workers:
            number, summary = _learn_and_save(workspace, lease, workers, plan)
        # All else is forgotten by now, which leaves the memory to the database.
        publish(lease, Run.open(workspace.run_folder(number)), setup, plan.exact)
    return summary


def _learn_and_save(
    workspace: Workspace, lease: Lease, workers: Callable[[GraphReader], Workers], plan: Plan
) -> tuple[int, pd.DataFrame]:
    recipe, as_of, horizon, started_at, force, _ = plan
    log.info("Reading the graph")
    before = graph_state(lease.connection)
    barred = exclusions.listed(lease.connection, exclusions.BARRED)
    snapshot, bots = _snapshot_without_bots(lease.connection, barred, as_of)
    left_out = barred.union(bots.index)
    snapshot.workers = workers(GraphReader.of(lease.connection, left_out, snapshot.as_of))
    trial, figures = _test(recipe, snapshot, horizon)
    number = reserve_id(lease)
    inputs = input_figures(snapshot.history(), horizon) | {"bots": float(len(bots))}
    folder = workspace.run_folder(number)
    run = Run(
        folder, number, recipe.name, snapshot.as_of, horizon, started_at, inputs=inputs, **figures
    )
    run = replace(
        run,
        withheld=why_no_forecasts(snapshot.history(), horizon),
        excluded_categories=exclusions.categories(lease.connection),
        counts=lease.connection.schema.interpretation.counts,
    )
    run = _pass_gate(workspace, lease, run, snapshot.history(), force, of_all=as_of is None)
    if workspace.settings.track_record:
        update_track_record(workspace, snapshot)

    log.info("Bringing %s up to %s", recipe.name, times.format_time(snapshot.as_of))
    forecaster = trial.carried_forward(snapshot, horizon)
    log.info("Scoring ties and forecasts")
    run, users, items = weigh_influence(run, recipe, snapshot, forecaster)
    predictions = _predict(lease.connection, forecaster, snapshot, run).with_users(users)
    if not run.withheld:
        events = open_events(forecaster.history, horizon)
        items = items.join(trial.turnout.table(forecaster, events, horizon))
    log.info("Saving run %d", number)
    with atomically(folder) as draft:
        run.write(predictions.parts(), items, draft)
        save_model(recipe, forecaster.model, draft)
        if not run.withheld:
            write_arrays(forecaster, snapshot, before, horizon, draft / InRun.ARRAYS)
    exclusions.flag(lease, bots)
    return number, _summary(run, predictions.numbered)


def _test(recipe: Recipe, snapshot: Snapshot, horizon: int) -> tuple[Trial, dict[str, Any]]:
    """The model as of one horizon ago, and how it and the baselines have done since."""
    require_dated_actions(snapshot.history())
    if later := snapshot.count_later():
        log.info("Leaving out %s actions that are dated after this run", f"{later:,}")
    snapshot.communities()  # now, so that a fault in Louvain shows before the long work
    log.info("Testing %s on the latest actions", recipe.name)
    backtest = Backtest(snapshot, horizon)
    trial = backtest.run(recipe, with_turnout=True)
    label, weight = trial.outcomes.label, trial.outcomes.weight
    return trial, {
        "metrics": trial.metrics,
        "baselines": {other: backtest.run(Recipe.of(other)).metrics for other in BASELINES},
        "turnout": asdict(trial.turnout),
        "reliability": reliability(label, trial.probability, weight).to_dict("records"),
    }


def _snapshot_without_bots(
    connection: Connection, barred: pd.Index, as_of: int | None
) -> tuple[Snapshot, pd.Series]:
    """Flagged accounts are looked at afresh, so that the result depends on the data alone."""
    source = GraphSource(connection, left_out=barred)
    snapshot = Snapshot(source, as_of)
    bots = implausible_accounts(snapshot.history(), exclusions.listed(connection, ["allowed"]))
    if bots.empty:
        return snapshot, bots
    return Snapshot(source.without(bots.index), as_of), bots


def _pass_gate(
    workspace: Workspace, lease: Lease, run: Run, history: History, force: bool, of_all: bool
) -> Run:
    stale_after = times.parse_duration(workspace.settings.stale_after)
    earlier = recorded_runs(lease.connection)
    if found := gate.objections(run, history, earlier, stale_after, of_all):
        # Only now, since it reads the graph again.
        earlier = [_less_withdrawn(workspace, other) for other in earlier]
        found = gate.objections(run, history, earlier, stale_after, of_all)
    doubts = [*imported_hours(history), *gate.stale_input(history, stale_after)]
    run = replace(run, objections=found, doubts=doubts)
    refused = found and not force
    for caution in cautions(replace(run, objections=[]) if refused else run):
        log.warning("%s", caution)
    if refused:
        record_status(lease, run, "refused")
        advice = "The published answers are unchanged. To publish anyway, pass --force."
        raise RefusedError("\n".join([f"Run {run.id} was refused.", *found, advice]))
    return run


def _less_withdrawn(workspace: Workspace, run: RunRecord) -> RunRecord:
    """So that the gate does not take a large opt-out or exclusion for collapsed input."""
    try:
        inputs = without_withdrawn(workspace.saved_run(run), workspace.connection)
    except (InputError, OSError, ValueError):  # it was refused, or its files are elsewhere
        return run
    return run._replace(figures=run.figures | inputs)


def _predict(
    connection: Connection, forecaster: Forecaster, snapshot: Snapshot, run: Run
) -> Predictions:
    communities = keep_ids(
        snapshot.communities(), published_communities(connection), next_id(connection, "community")
    )
    everyone, mean = snapshot.everyone, run.placebo.get("mean_probability")
    found = predict_all(forecaster, run.horizon, everyone, communities, snapshot.workers, mean)
    return found.without_forecasts() if run.withheld else found


def _summary(run: Run, predictions: Part) -> pd.DataFrame:
    row = {
        "run": run.id,
        "model": run.model,
        "as_of": times.to_datetime(run.as_of),
        "horizon": times.format_duration(run.horizon),
        "users": len(predictions.users),
        "bots": int(run.inputs["bots"]),
        "communities": predictions.users["community"].nunique(),
        "influences": len(predictions.influences),
        "forecasts": len(predictions.forecasts),
    }
    return pd.DataFrame([row | ({"withheld": run.withheld} if run.withheld else run.metrics)])
