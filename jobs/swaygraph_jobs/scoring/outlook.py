"""Who will do an item, and by when. These use the published run, whatever its model."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.serving.predictor import Predictor
from swaygraph.store.read.consistency import between_loads
from swaygraph.store.read.contacts import read_contacts
from swaygraph.store.read.known_ids import usable_users
from swaygraph.workspace.predictors import predictor_of
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_jobs.scoring.predict import Id, ids_of_pairs
from swaygraph_loaders.lists import read_users
from swaygraph_loaders.readers.reading import Input

HORIZONS = ("1d", "3d", "7d", "14d", "30d", "90d")


def curve(
    workspace: Workspace,
    user: Id,
    item: Id,
    horizons: Sequence[times.Duration] = HORIZONS,
    as_of: str | None = None,
) -> pd.DataFrame:
    """The chance that the user has first done the item by each time. It never falls."""
    (users, items), lengths = ids_of_pairs(workspace, [(user, item)]), _lengths(horizons)
    predictor = predictor_of(workspace, as_of)
    chances = predictor.chances(users, items[0], lengths)
    note = predictor.predict(users, items, lengths[-1])["note"].array.repeat(len(lengths))
    return _by_horizon(predictor, lengths, probability=np.concatenate(chances), note=note)


def turnout(
    workspace: Workspace,
    item: Id | None = None,
    users: Input | None = None,
    at_least: int = 1,
    horizons: Sequence[times.Duration] | None = None,
    as_of: str | None = None,
) -> pd.DataFrame:
    """By each time, the further adopters: `expected`, a 90% interval, and the chance of `at_least`.

    With no item, there is a row for each open event, by default at the run's horizon.
    `users`, a table with the column `user`, narrows one item's figures from everyone to a group.
    """
    if not 1 <= at_least < 2**63:
        raise InputError("at_least must be 1 or more, and a possible number of people.")
    if item is None and users is not None:
        raise InputError("A group's turnout is for one item. Name the item.")
    literal, settings = literal_ids(workspace), workspace.settings
    named = None if users is None else read_users(users, literal, settings)["user"]
    lengths = _lengths(HORIZONS if horizons is None else horizons)
    predictor, connection = predictor_of(workspace, as_of), workspace.connection
    if item is None:
        lengths = [predictor.run.horizon] if horizons is None else lengths
        read = partial(predictor.upcoming, lengths, at_least)
    else:
        group = None if named is None else usable_users(connection, named)
        read = partial(predictor.turnout, str(item), lengths, at_least, group)
    rows = between_loads(connection, read).reset_index(names="item")
    rows.insert(rows.columns.get_loc("probability"), "at_least", at_least)
    when = _by_horizon(predictor, rows.pop("horizon").tolist())
    return rows.join(when)


def who_is_next(
    workspace: Workspace, item: Id, limit: int = 10, as_of: str | None = None
) -> pd.DataFrame:
    """The users likeliest to be the item's very next adopter, with the chance that each is."""
    predictor, users = predictor_of(workspace, as_of), read_contacts(workspace.connection).index
    chance = between_loads(workspace.connection, partial(predictor.next_adopter, users, str(item)))
    rows = pd.DataFrame({"user": users, "probability": chance})[chance > 0]
    rows = rows.nlargest(limit, "probability").reset_index(drop=True)
    return rows.assign(as_of=predictor.dated(len(rows)))


def _lengths(horizons: Sequence[times.Duration]) -> list[int]:
    if not (lengths := sorted(set(map(times.parse_duration, horizons)))):
        raise InputError("Give at least one horizon, like 7d.")
    return lengths


def _by_horizon(predictor: Predictor, lengths: list[int], **columns: object) -> pd.DataFrame:
    rows = [(times.format_duration(n), times.to_datetime(predictor.as_of + n)) for n in lengths]
    table = pd.DataFrame(rows, columns=["horizon", "until"])
    return table.assign(**columns, as_of=predictor.dated(len(rows)))
