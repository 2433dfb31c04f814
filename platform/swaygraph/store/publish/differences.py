"""What must be written for some users' stored results to agree with a run's.

Each compares with what is stored, not with the last run, so errors never add up.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from swaygraph.runs.artifact import Part, Run
from swaygraph.schema.mapping import RESULT_PROPERTIES
from swaygraph.store.columns import as_arrays, as_parameters
from swaygraph.store.connection import Reader, Statement
from swaygraph.store.publish.tolerance import outdated

_ENDS = ["user", "other"]


def part_changes(run: Run, part: Part, exact: bool, reader: Reader) -> list[Statement]:
    """All that changes for the users of one part, which has node numbers for ids."""
    owners = part.users["user"].tolist()
    influences = part.influences.rename(columns={"target": "user", "source": "other"})
    forecasts = part.forecasts.rename(columns={"item": "other"})
    return [
        *_user_changes(part.users, exact, reader),
        *edge_changes("influences", run, owners, influences, exact, reader),
        *edge_changes("forecasts", run, owners, forecasts, exact, reader),
    ]


def edge_changes(
    kind: str, run: Run, users: list[int], wanted: pd.DataFrame, exact: bool, reader: Reader
) -> list[Statement]:
    """What gives these users the `wanted` edges of one kind, and no others."""
    stored = _stored(kind, users, reader)
    beside = wanted[_ENDS].merge(stored.drop_duplicates(_ENDS), how="left", on=_ENDS)
    edge = beside["edge"].fillna(-1).to_numpy(np.int64)
    differs = exact or outdated(beside[wanted.columns.drop(_ENDS)], wanted, as_of=run.as_of)
    updated = wanted.drop(columns=_ENDS).assign(edge=edge)[(edge >= 0) & differs]
    stale = stored.loc[~stored["edge"].isin(edge), "edge"]
    changes = [("graph/delete_edges", {"edges": stale.tolist()})] if len(stale) else []
    return changes + [
        (f"publish/{kind}_{change}", {"run": run.id, **as_parameters(rows)})
        for change, rows in (("update", updated), ("create", wanted[edge < 0]))
        if len(rows)
    ]


def edges_changed(statements: Iterable[Statement]) -> Counter[str]:
    """How many "influences" and "forecasts" these write, and how many are "deleted"."""
    counts: Counter[str] = Counter()
    for query, given in statements:
        if "probability" in given:
            counts[query.removeprefix("publish/").partition("_")[0]] += len(given["probability"])
        counts["deleted"] += len(given.get("edges", ()))
    return counts


def _user_changes(users: pd.DataFrame, exact: bool, reader: Reader) -> list[Statement]:
    ours = list(RESULT_PROPERTIES["User"])
    # A run that lacks a column leaves no other run's values in it.
    users = users.reindex(columns=["user", *ours])
    if not exact:
        stored = _stored("users", users["user"].tolist(), reader).set_index("user")
        users = users[outdated(stored.reindex(users["user"]), users)]
    return [("publish/users", as_parameters(users))] if len(users) else []


def _stored(kind: str, users: list[int], reader: Reader) -> pd.DataFrame:
    row = reader.row(f"publish/{kind}_stored", users=users, missing=np.nan)
    values = row.keys() - {*_ENDS, "edge"}
    return pd.DataFrame(as_arrays(row, **dict.fromkeys(values, float)))
