"""Forecasts for any pairs, and for the items that one user is likeliest to do."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.store.read.known_ids import usable_users
from swaygraph.store.read.present import candidate_items
from swaygraph.utils.progress import log
from swaygraph.workspace.predictors import predictor_of
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_loaders.lists import read_pairs
from swaygraph_loaders.readers.reading import Input

Id = str | int

# Ids that any reading leaves as they are. Checking a table takes longer than answering it.
_PLAIN_ID = re.compile(r"[A-Za-z0-9_@:-]{1,200}")
_FEW = 1_000


def predict(
    workspace: Workspace,
    pairs: Input | Sequence[tuple[Id, Id]],
    horizon: times.Duration | None = None,
    as_of: str | None = None,
) -> pd.DataFrame:
    """The chance that each user first does each item within the horizon, row for row.

    `pairs` is a table with the columns `user` and `item`, or a list like [("ada", "mill-cafe")].
    The answers take in what has been loaded since the run, unless `as_of` is "run".
    """
    users, items = ids_of_pairs(workspace, pairs)
    predictor = predictor_of(workspace, as_of)
    rows = predictor.predict(users, items, predictor.horizon(horizon))
    for note, count in rows["note"].value_counts().items() if len(rows) > 1 else ():
        log.warning("%s of %s pairs have the note: %s.", f"{count:,}", f"{len(rows):,}", note)
    return rows


def top_items(
    workspace: Workspace,
    user: Id,
    limit: int = 10,
    horizon: times.Duration | None = None,
    as_of: str | None = None,
) -> pd.DataFrame:
    """A user's likeliest items, among those stored for them, their friends' and the trending."""
    if limit < 1:
        raise InputError("limit must be 1 or more.")
    (name,), _ = ids_of_pairs(workspace, [(user, "any")])
    predictor = predictor_of(workspace, as_of)
    items = sorted({*candidate_items(workspace.connection, name), *predictor.arrays.trending})
    rows = predictor.predict([name] * len(items), items, predictor.horizon(horizon), known=True)
    if rows["note"].str.startswith("new user").any() or rows.empty:
        usable_users(workspace.connection, pd.Series([name], dtype="str"))
    return rows[rows["probability"] > 0].nlargest(limit, "probability").reset_index(drop=True)


def ids_of_pairs(workspace: Workspace, pairs: Any) -> tuple[list[str], list[str]]:
    if isinstance(pairs, list | tuple) and any(isinstance(p, list | tuple) for p in pairs):
        if odd := [pair for pair in pairs if not isinstance(pair, list | tuple) or len(pair) != 2]:
            raise InputError(f"{odd[0]!r} is not a pair of a user and an item.")
        if plain := _plain(*zip(*pairs, strict=True)):
            return plain
        pairs = pd.DataFrame(pairs, columns=["user", "item"], dtype=object)
    elif _is_bare(pairs) and (plain := _plain(pairs["user"].array, pairs["item"].array)):
        return plain
    asked = read_pairs(pairs, literal_ids(workspace), workspace.settings)
    return asked["user"].tolist(), asked["item"].tolist()


def _is_bare(pairs: Any) -> bool:
    return isinstance(pairs, pd.DataFrame) and list(pairs.columns) == ["user", "item"]


def _plain(users: Sequence[Any], items: Sequence[Any]) -> tuple[list[str], list[str]] | None:
    if len(users) > _FEW:
        return None
    ids = [*users, *items]
    if all(isinstance(x, str | Integral) and _PLAIN_ID.fullmatch(str(x)) for x in ids):
        return list(map(str, users)), list(map(str, items))
    return None
