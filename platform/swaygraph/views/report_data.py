"""What the report shows: totals over the whole graph, and details for a bounded part of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from swaygraph import times
from swaygraph.runs.artifact import Run
from swaygraph.runs.gate import can_be_judged
from swaygraph.store.connection import Connection
from swaygraph.store.publish.values import community_means
from swaygraph.store.read.contacts import read_contacts
from swaygraph.store.read.published import published_forecasts, published_network, published_worth
from swaygraph.store.read.queries import ask
from swaygraph.utils.palette import COLOURS, NEUTRAL
from swaygraph.values import drift
from swaygraph.views.report_items import AUDIENCE, ItemPages
from swaygraph.views.verdict import rival_rules, verdict

COMMUNITIES = len(COLOURS)
MEMBERS = 120
TIES = 8
COMPANIONS = 4
FORECASTS = 6
LEADERS = 10
CATEGORIES = 6
PAST_RUNS = 12
_LEAST_TOGETHER = 0.01
# The long tables are rounded here, to the significant digits that the page shows.
_DIGITS = {
    **dict.fromkeys(["probability", "low", "high", "together", "susceptibility"], 2),
    **dict.fromkeys(["influence", "brought", "networkValue"], 3),
}

JsonColumns = dict[str, list[Any]]


class RunReport:
    """The graph is read once, so that the report can be made at several sizes."""

    def __init__(
        self,
        connection: Connection,
        run: Run,
        track_record: Sequence[Mapping[str, Any]],
        cautions: list[str],
    ) -> None:
        self._connection = connection
        self._users, self._ties = users, ties = _ranked_network(connection)
        self._items = ItemPages(connection, users.index, ties)
        communities = _communities(users)
        self._mapped = mapped = communities[:COMMUNITIES]
        totals = {"people": len(users), "ties": len(ties), "communities": len(communities)}
        self._whole = drift_data(connection, mapped.index.tolist()) | {
            "run": _run(run),
            "verdict": verdict(run, track_record),
            "cautions": cautions,
            "trackRecord": track_record[:PAST_RUNS],
            "shares": _largest_shares(connection) if run.word_of_mouth else [],
            "totals": totals | self._items.totals,
            "limits": {"members": MEMBERS, "ties": TIES, "companions": COMPANIONS}
            | {"leaders": LEADERS, "audience": AUDIENCE},
            "colours": COLOURS,
            "neutral": NEUTRAL,
            "communities": _columns(mapped.reset_index(names="id")),
            "links": _columns(_links(ties, users["community"], mapped.index)),
        }

    def data(self, people: int) -> dict[str, Any]:
        """Tables are a list per column, and name a user or an item by its row.

        `people` starts with the users who have a page and `scores`, and `items` with those that
        have `itemPages`. The rest appear on those pages.
        """
        users, pages = self._users, self._items
        paged = _with_pages(users, self._mapped.index, pages.audience["user"], people)
        ties = _strongest_around(self._ties, paged)
        companions = _companions(self._ties, paged)
        forecasts = published_forecasts(self._connection, paged).groupby("user").head(FORECASTS)
        named = [ties["source"], ties["target"], companions["source"]]
        named += [pages.audience["user"], pages.reasons["source"]]
        everyone = paged.append(pd.Index(pd.concat(named)).difference(paged))
        items = pd.concat([pages.items.reset_index(names="item"), forecasts])
        items = items.drop_duplicates("item").set_index("item")[["name", "category"]]

        def numbered(rows: pd.DataFrame) -> JsonColumns:
            ids = dict.fromkeys(["source", "target", "user"], everyone) | {"item": items.index}
            numbers = {name: ids[name].get_indexer(rows[name]) for name in ids.keys() & {*rows}}
            return _short_columns(rows.assign(**numbers))

        known = ["name", "community", "contactable"]
        return self._whole | {
            "people": _short_columns(users.loc[everyone, known].reset_index(names="id")),
            "scores": _short_columns(users.loc[paged].drop(columns=known)),
            "ties": numbered(ties),
            "companions": numbered(companions),
            "items": _columns(items.reset_index(names="id")),
            "itemPages": _columns(pages.items.drop(columns=items.columns)),
            "forecasts": numbered(forecasts[["user", "item", "probability"]]),
            "audience": numbered(pages.audience),
            "reasons": numbered(pages.reasons),
        }


def drift_data(connection: Connection, mapped: Sequence[int] = ()) -> dict[str, Any]:
    """The communities' values, which make a report by themselves where no run is published.

    Communities that are `mapped` keep their colour on the map.
    """
    means = drift.largest_communities(community_means(connection))
    drifting = means["community"].unique().tolist()
    colours = dict(zip(dict.fromkeys([*mapped, *drifting]), COLOURS, strict=False))
    return {
        "drift": _columns(means),
        "drifting": {"id": drifting, "colour": [colours.get(n, NEUTRAL) for n in drifting]},
        "fewestScored": drift.FEWEST_MEMBERS,
    }


def _ranked_network(connection: Connection) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The most influential users first, and the strongest ties."""
    users, ties = published_network(connection)
    users = users.join(read_contacts(connection)["contactable"], how="inner")
    users = users.join(published_worth(connection))
    users = users.sort_values("influence", ascending=False, kind="stable")
    ties = ties[ties["source"].isin(users.index) & ties["target"].isin(users.index)]
    ties = ties.sort_values("probability", ascending=False, kind="stable")
    ties["evident"] = ties["low"].fillna(ties["adoptions"]) > 0  # as in the named queries
    users["evident"] = users.index.isin(ties.loc[ties["evident"], "source"])
    ranked = users["influence"].where(users["evident"])
    return users.assign(
        rank=ranked.rank(method="min", ascending=False).astype("Int64"),
        reach=ties["source"].value_counts().reindex(users.index, fill_value=0),
        heard=ties["target"].value_counts().reindex(users.index, fill_value=0),
    ), ties


def _communities(users: pd.DataFrame) -> pd.DataFrame:
    summary = users.groupby("community").agg(size=("rank", "size"), influence=("influence", "mean"))
    return summary.sort_values("size", ascending=False, kind="stable")


def _with_pages(users: pd.DataFrame, mapped: pd.Index, invited: pd.Series, people: int) -> pd.Index:
    """The leaders, those that the map opens into, the audiences, then the rest; by influence."""
    place = users.groupby("community", dropna=False).cumcount()
    turn = place.where(users["community"].isin(mapped), MEMBERS).clip(upper=MEMBERS)
    turn[(turn == MEMBERS) & ~users.index.isin(invited)] += 1
    turn[users.index[users["evident"]][:LEADERS]] = -1
    return users.index[users.index.isin(turn.sort_values(kind="stable").index[:people])]


def _strongest_around(ties: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    """Each user's strongest ties in and out, and the strongest of all. `ties` is sorted so."""
    kept = ties.index.isin(ties.index[ties["evident"]][:LEADERS])
    for end in ("source", "target"):
        kept |= ties[end].isin(users) & (ties.groupby(end).cumcount() < TIES)
    return ties[kept].drop(columns=["delay", "together"])


def _companions(ties: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    """For each of the users, as the target, those with whom they most often go together."""
    ties = ties[ties["target"].isin(users) & (ties["together"] >= _LEAST_TOGETHER)]
    ties = ties.sort_values("together", ascending=False, kind="stable")
    return ties.groupby("target").head(COMPANIONS)[["source", "target", "together"]]


def _links(ties: pd.DataFrame, community: pd.Series, mapped: pd.Index) -> pd.DataFrame:
    """The summed probability from each community on the map to each other one."""
    ends = ties[["probability"]].assign(
        **{end: community.reindex(ties[end]).array for end in ("source", "target")}
    )
    ends = ends[ends["source"].isin(mapped) & ends["target"].isin(mapped)]
    ends = ends[ends["source"] != ends["target"]]
    sums = ends.groupby(["source", "target"])["probability"].agg(weight="sum", ties="size")
    return sums.reset_index()


def _largest_shares(connection: Connection) -> list[dict[str, Any]]:
    """From the graph, which unlike the run's files has none of a category that is opted out."""
    columns, rows = ask(connection, "word-of-mouth", {})
    shares = (dict(zip(columns, row, strict=True)) for row in rows)
    shown = ("by", "group", "actions", "share", "low", "high")
    return [{n: row[n] for n in shown} for row in shares if row["by"] != "month"][: 1 + CATEGORIES]


def _run(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "model": run.model,
        "asOf": run.as_of,
        "days": run.horizon / times.DAY,
        "metrics": run.metrics,
        "rules": rival_rules(run),
        "judged": can_be_judged(run),
        "withheld": run.withheld,
        "swayed": bool(run.placebo.get("sign_of_influence", True)),
        "reliability": _columns(pd.DataFrame(run.reliability)),
    }


def _short_columns(rows: pd.DataFrame) -> JsonColumns:
    """For tables that grow with the graph. True and false are 1 and 0."""
    rounded = {
        name: [float(f"{value:.{digits}g}") for value in rows[name]]
        for name, digits in _DIGITS.items()
        if name in rows
    }
    flags = dict.fromkeys(rows.select_dtypes("bool"), int)
    return _columns(rows.assign(**rounded).astype(flags))


def _columns(rows: pd.DataFrame) -> JsonColumns:
    cells = rows.astype(object).where(rows.notna(), None)
    return {str(name): column.tolist() for name, column in cells.items()}
