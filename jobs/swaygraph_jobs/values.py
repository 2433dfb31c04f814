"""How friends move a person's values: scores, contacts, evaluation, forecasts and figures.

The models are imported late, because every job imports this module.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from swaygraph import times
from swaygraph.analysis.communities import keep_ids
from swaygraph.errors import InputError
from swaygraph.snapshot import Snapshot
from swaygraph.store.connection import Connection
from swaygraph.store.publish.values import Profiles, community_means
from swaygraph.store.read.extract import GraphSource, published_communities
from swaygraph.store.read.panels import read_panel
from swaygraph.times import parse_as_of
from swaygraph.utils.progress import log
from swaygraph.values import drift
from swaygraph.values.options import DEFAULT_MODEL, ValuesOptions
from swaygraph.values.panel import Panel
from swaygraph.workspace.post_scores import PostScores
from swaygraph.workspace.staging import replace_values
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.output.answers import query

if TYPE_CHECKING:
    from swaygraph.values.forecast import ValuesForecast

Given = Mapping[str, Any] | None


def scores(
    workspace: Workspace, settings: Given = None, *, as_of: times.Time | None = None
) -> pd.DataFrame:
    """Each user's `score` by period and dimension, from the loaded scores or else from posts."""
    panel = _panel(workspace, _options(workspace, settings), parse_as_of(as_of))
    rows = panel.scores.rename_axis(columns="dimension").stack().dropna()
    return _with_scorer(_dated(rows.reset_index(name="score"), panel), panel)


def contacts(
    workspace: Workspace, settings: Given = None, *, as_of: times.Time | None = None
) -> pd.DataFrame:
    """Each scored user's closest contacts by period, with the interactions sent and received."""
    panel = _panel(workspace, _options(workspace, settings), parse_as_of(as_of))
    rows = panel.contacts.sort_values(["user", "period", "rank"], ignore_index=True)
    return _dated(rows.assign(rank=rows["rank"] + 1), panel)


def evaluate_values(
    workspace: Workspace,
    models: Sequence[str] | None = None,
    settings: Given = None,
    *,
    folds: int = 1,
    as_of: times.Time | None = None,
) -> pd.DataFrame:
    """Forecast each of the last `folds` periods from those before it. A row per model.

    The two baselines are always there, and by default so is every other model.
    """
    from swaygraph.values.evaluation import backtest, compare_errors
    from swaygraph.values.forecast import MODELS, require_known

    options = _options(workspace, settings)
    for model in models or []:
        require_known(model)
    if folds < 1:
        raise InputError(f"folds must be at least 1, not {folds}.")
    panel = _panel(workspace, options, parse_as_of(as_of))
    forecasts, figures = backtest(panel, models or MODELS, folds, options)
    table = compare_errors(forecasts).assign(scores=len(forecasts)).join(figures)
    return table.reset_index(names="model")


def forecast_values(
    workspace: Workspace,
    model: str = DEFAULT_MODEL,
    settings: Given = None,
    *,
    as_of: times.Time | None = None,
) -> pd.DataFrame:
    """Write everyone's past profiles and next one onto the graph, in place of those there.

    Returns each user's `latest` score and `forecast` by dimension, with the friends' `pull`.
    """
    from swaygraph.values.forecast import next_period, require_known

    options, moment = _options(workspace, settings), parse_as_of(as_of)
    require_known(model)
    with writing(workspace) as lease:
        panel = _panel(workspace, options, moment)
        made = next_period(panel, model, options)
        if made.pulls.empty:
            log.warning("No pull of friends was found, so the forecasts name none.")
        communities = _communities(lease.connection, panel, moment)
        log.info("Writing forecasts for the %s scored in the last period", f"{len(made.values):,}")
        replace_values(lease, workspace.folder, _profiles(panel, made, communities))
    rows = made.table()
    rows.insert(1, "period", panel.last + 1)
    return _with_scorer(_dated(rows, panel), panel)


def plot(workspace: Workspace, out: str | Path, users: str | Iterable[str] = ()) -> pd.DataFrame:
    """Draw these users' written trajectories, or with none the largest communities'."""
    from swaygraph.values.charts import trajectories
    from swaygraph_jobs.output.drawing import drawing

    draw = drawing(trajectories, out)
    advice = "Profiles are written by `swaygraph values forecast`."
    lines = {}
    for user in [users] if isinstance(users, str) else users:
        lines[user] = query(workspace, "values-trajectory", user=user)
        if lines[user].empty:
            raise InputError(f"{user!r} has no value profile. {advice}")
    if lines:
        return draw(
            pd.concat(lines, names=["user", None]).reset_index("user").reset_index(drop=True)
        )
    means = drift.largest_communities(community_means(workspace.connection))
    if means.empty:
        raise InputError(f"No community has {drift.FEWEST_MEMBERS} value profiles. {advice}")
    return draw(means.assign(period=pd.to_datetime(means["period"], unit="ms", utc=True)))


def _options(workspace: Workspace, given: Given) -> ValuesOptions:
    return ValuesOptions.of({**workspace.settings.values, **(given or {})})


def _panel(workspace: Workspace, options: ValuesOptions, as_of: int | None) -> Panel:
    return read_panel(workspace.connection, options, PostScores(workspace, options), as_of)


def _with_scorer(rows: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """So that nobody who keeps these takes a change of scorer for a change in a person."""
    return rows.assign(scorer=panel.scorer) if panel.scorer else rows


def _dated(rows: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    starts = panel.periods.starts[rows["period"]]
    return rows.assign(period=pd.to_datetime(starts, unit="ms", utc=True))


def _communities(connection: Connection, panel: Panel, as_of: int | None) -> pd.Series:
    """The published run's; or else Louvain's on the ties; or else on the closest contacts."""
    if not (published := published_communities(connection)).empty:
        return published
    source = GraphSource(connection)
    found = Snapshot(source, times.now() if as_of is None else as_of).communities()
    if found.empty and len(panel.contacts):
        named = pd.concat([panel.contacts["user"], panel.contacts["friend"]])
        ends, ids = pd.factorize(named, sort=True)
        found = source.communities(ids, *ends.reshape(2, -1))
    return keep_ids(found, published, 0)


def _profiles(panel: Panel, made: "ValuesForecast", communities: pd.Series) -> Profiles:
    past = panel.scores.add_prefix("value_").assign(forecast=False)
    parts = {"value_": made.values, "change_": made.values - made.latest, "pull_": made.pull}
    ahead = pd.concat([part.add_prefix(prefix) for prefix, part in parts.items()], axis="columns")
    ahead = ahead.join(made.shifts).assign(
        period=panel.last + 1, forecast=True, threshold=made.threshold
    )
    rows = pd.concat([past.reset_index(), ahead.reset_index()], ignore_index=True)
    rows["period"] = panel.periods.starts[rows["period"]]
    rows["community"] = communities.astype("Int64").reindex(rows["user"]).array
    return Profiles(_with_scorer(rows, panel), made.pulls.add_prefix("pull_").reset_index())
