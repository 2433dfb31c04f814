"""What the report shows: totals over the whole graph, and details for a bounded part of it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from swaygraph import times
from swaygraph.runs.artifact import Run
from swaygraph.store.connection import Connection
from swaygraph.store.publish.values import community_means
from swaygraph.store.read.published import published_forecasts, published_network
from swaygraph.utils.palette import COLOURS, NEUTRAL
from swaygraph.values import drift

COMMUNITIES = len(COLOURS)
MEMBERS = 120
TIES = 8
FORECASTS = 6
LEADERS = 10

JsonColumns = dict[str, list[Any]]


def report_data(connection: Connection, run: Run, people: int) -> dict[str, Any]:
    """Tables are a list per column, and name a user by their row in `people`.

    That table starts with the `pages` users who have a page. The rest appear on those pages.
    """
    users, ties = published_network(connection)
    users = users.sort_values("influence", ascending=False, kind="stable")
    ties = ties.sort_values("probability", ascending=False, kind="stable")
    ties["evident"] = ties["low"].fillna(ties["adoptions"]) > 0  # as in the named queries
    users = users.assign(
        evident=users.index.isin(ties.loc[ties["evident"], "source"]),
        rank=users["influence"].rank(method="min", ascending=False).astype(int),
        reach=ties["source"].value_counts().reindex(users.index, fill_value=0),
        heard=ties["target"].value_counts().reindex(users.index, fill_value=0),
    )
    communities = _communities(users)
    mapped = communities[:COMMUNITIES]

    paged = _with_pages(users, mapped.index, people)
    shown_ties = _strongest_around(ties, paged)
    others = pd.Index(pd.concat([shown_ties["source"], shown_ties["target"]])).difference(paged)
    everyone = paged.append(others)
    row = everyone.get_indexer
    forecasts = published_forecasts(connection, paged).groupby("user").head(FORECASTS)
    items = forecasts.drop_duplicates("item").set_index("item")[["name", "category"]]
    return drift_data(connection, mapped.index.tolist()) | {
        "run": _run(run),
        "totals": {"people": len(users), "ties": len(ties), "communities": len(communities)},
        "limits": {"members": MEMBERS, "ties": TIES, "leaders": LEADERS},
        "colours": COLOURS,
        "neutral": NEUTRAL,
        "pages": len(paged),
        "people": _columns(users.loc[everyone, ["name", "community"]].reset_index(names="id")),
        "scores": _columns(users.loc[paged].drop(columns=["name", "community"])),
        "ties": _columns(
            shown_ties.assign(source=row(shown_ties["source"]), target=row(shown_ties["target"]))
        ),
        "communities": _columns(mapped.reset_index(names="id")),
        "links": _columns(_links(ties, users["community"], mapped.index)),
        "items": _columns(items),
        "forecasts": _columns(
            forecasts[["probability"]].assign(
                person=row(forecasts["user"]), item=items.index.get_indexer(forecasts["item"])
            )
        ),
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


def _communities(users: pd.DataFrame) -> pd.DataFrame:
    summary = users.groupby("community").agg(size=("rank", "size"), influence=("influence", "mean"))
    return summary.sort_values("size", ascending=False, kind="stable")


def _with_pages(users: pd.DataFrame, mapped: pd.Index, people: int) -> pd.Index:
    """The leaders, those that the map opens into, then the most influential; by influence."""
    place = users.groupby("community", dropna=False).cumcount()
    turn = place.where(users["community"].isin(mapped), MEMBERS).clip(upper=MEMBERS)
    turn[users.index[users["evident"]][:LEADERS]] = -1
    return users.index[users.index.isin(turn.sort_values(kind="stable").index[:people])]


def _strongest_around(ties: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    """Each user's strongest ties in and out, and the strongest of all. `ties` is sorted so."""
    kept = ties.index.isin(ties.index[ties["evident"]][:LEADERS])
    for end in ("source", "target"):
        kept |= ties[end].isin(users) & (ties.groupby(end).cumcount() < TIES)
    return ties[kept].drop(columns=["delay", "together"])


def _links(ties: pd.DataFrame, community: pd.Series, mapped: pd.Index) -> pd.DataFrame:
    """The summed probability from each community on the map to each other one."""
    ends = ties[["probability"]].assign(
        **{end: community.reindex(ties[end]).array for end in ("source", "target")}
    )
    ends = ends[ends["source"].isin(mapped) & ends["target"].isin(mapped)]
    ends = ends[ends["source"] != ends["target"]]
    sums = ends.groupby(["source", "target"])["probability"].agg(weight="sum", ties="size")
    return sums.reset_index()


def _run(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "model": run.model,
        "asOf": run.as_of,
        "days": run.horizon / times.DAY,
        "metrics": run.metrics,
        "baselines": run.baselines,
        "objections": run.objections,
        "withheld": run.withheld,
        "verdict": run.verdict,
        "reliability": _columns(pd.DataFrame(run.reliability)),
    }


def _columns(rows: pd.DataFrame) -> JsonColumns:
    """Four significant digits are more than the page shows, and halve the file."""
    estimates = rows.select_dtypes("float")
    short = rows.assign(**estimates.map(lambda value: float(f"{value:.4g}")))
    cells = short.astype(object).where(short.notna(), None)
    return {str(name): column.tolist() for name, column in cells.items()}
