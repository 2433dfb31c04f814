"""The published model, looking at the graph as it is now."""

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.history.records import Records
from swaygraph.runs.artifact import Run
from swaygraph.serving.audience import AudienceScorer
from swaygraph.store.read.extract import GraphSource
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.scoring.published_model import forecaster_of


def live_scorer(
    workspace: Workspace, run: Run, item: str, everyone: pd.Index, horizon: times.Duration | None
) -> AudienceScorer:
    length = run.horizon if horizon is None else times.parse_duration(horizon)
    run.require_forecasts()
    source = GraphSource(workspace.connection)
    as_of = max(run.as_of, _just_after(source.whole))
    _require_open(source.whole, item, as_of, times.parse_duration(workspace.settings.stale_after))
    log.info("Scoring with run %d (%s), as of %s", run.id, run.model, times.format_time(as_of))
    # A row with a stray date is not in the snapshot, but it is an answer all the same.
    rows, number = source.whole.log, source.whole.items.index.get_loc(item)
    answered = source.whole.users.index[rows.user[(rows.item == number) & (rows.time >= as_of)]]
    everyone = everyone.difference(answered)
    return AudienceScorer(forecaster_of(workspace, run, source, as_of), item, everyone, length)


def _just_after(records: Records) -> int:
    """The data's present. By the clock, the time since the last load would pass for a lull."""
    changes = np.concatenate([records.ties.since, records.ties.until])
    return int(changes.max(initial=records.last_time, where=changes < times.now())) + 1


def _require_open(records: Records, item: str, as_of: int, stale_after: int) -> None:
    if item not in records.items.index:
        raise InputError(
            f"There is no item {item!r}, or its category is opted out. "
            "Load a new one first, with `swaygraph load --items`."
        )
    closes, now = int(records.items.at[item, "closes"]), times.now()
    if closes > max(as_of, now):
        return
    closed = f"{item!r} closed at {times.format_time(closes)}"
    if closes <= as_of or now - as_of < stale_after:
        raise InputError(f"{closed}, so there is nobody to invite.")
    log.warning("%s. The data is older than that, so this answers as of its end.", closed)
