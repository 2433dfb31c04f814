"""Forecasts for any pairs, from the published run."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.history.history import History
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_jobs.scoring.published_model import forecaster_of
from swaygraph_loaders.lists import read_pairs
from swaygraph_loaders.readers.reading import Input


def predict(
    workspace: Workspace,
    pairs: Input | Sequence[tuple[str | int, str | int]],
    horizon: times.Duration | None = None,
) -> pd.DataFrame:
    """The chance that each user first does each item within the horizon, row for row.

    `pairs` is a table with the columns `user` and `item`, or a list like [("ada", "mill-cafe")].
    """
    asked = read_pairs(_as_table(pairs), literal_ids(workspace))
    run = workspace.published_run()
    length = run.horizon if horizon is None else times.parse_duration(horizon)
    forecaster = forecaster_of(workspace, run)
    note_special_pairs(forecaster.history, asked, length)
    return asked.assign(probability=forecaster.predict(asked, length))


def _as_table(pairs: Any) -> Input:
    if not isinstance(pairs, list | tuple) or not any(isinstance(p, list | tuple) for p in pairs):
        return pairs
    if odd := [pair for pair in pairs if not isinstance(pair, list | tuple) or len(pair) != 2]:
        raise InputError(f"{odd[0]!r} is not a pair of a user and an item.")
    return pd.DataFrame(pairs, columns=["user", "item"], dtype=object)


def note_special_pairs(history: History, asked: pd.DataFrame, horizon: int) -> None:
    user, item = history.numbers(asked)
    start, end = history.open_window(item, horizon)
    for rows, note in (
        (user < 0, "name a user who is unknown or excluded, and get a newcomer's forecast"),
        (item < 0, "name an item of which nothing is known, and get a new item's forecast"),
        (history.settled(user, item), "are already done or declined, and get 0"),
        (start == end, "name an item that is closed throughout the horizon, and get 0"),
    ):
        if rows.any():
            log.warning("%s of %s pairs %s.", f"{rows.sum():,}", f"{len(rows):,}", note)
