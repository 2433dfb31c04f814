"""Reading scores or posts, and each scored user's closest contacts, as a Panel."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.store import attached, exclusions
from swaygraph.store.columns import as_arrays, pages
from swaygraph.store.connection import Connection
from swaygraph.store.read.consistency import between_loads
from swaygraph.store.read.extract import node_numbers
from swaygraph.utils import threads
from swaygraph.utils.arrays import Ints, cut, keys_of
from swaygraph.utils.progress import log, track
from swaygraph.values import posts
from swaygraph.values.options import ValuesOptions
from swaygraph.values.panel import Panel
from swaygraph.values.periods import Periods, for_posts, for_scores

_USERS_PER_PAGE = 500
_POSTS_PER_SAVE = 2_000
_FEWEST_TO_CORRELATE = 30


class _Scores(NamedTuple):
    """By node number and period."""

    scores: pd.DataFrame
    periods: Periods
    scorer: str | None = None


def read_panel(
    connection: Connection,
    options: ValuesOptions,
    scorer: posts.PostScorer,
    as_of: int | None = None,
) -> Panel:
    """All that happened before `as_of`, as if excluded users had never been there."""
    return between_loads(connection, lambda: _read_panel(connection, options, scorer, as_of))


def _read_panel(
    connection: Connection, options: ValuesOptions, scorer: posts.PostScorer, as_of: int | None
) -> Panel:
    attached.require_readable(connection)
    nodes = node_numbers(connection, "users")
    left_out = nodes.index.isin(exclusions.listed(connection))
    kept = nodes[~left_out]
    before, now = (times.NEVER, times.now()) if as_of is None else (as_of, as_of)

    found = None
    if options.source != "posts":
        found = _from_scores(connection, kept.to_numpy(), options, before, now)
    if found is None and options.source != "scores":
        found = _from_posts(connection, kept, options, scorer, before, now)
    if found is None:
        wanted = "scores or posts" if options.source == "auto" else options.source
        raise InputError(f"There are no {wanted} to go by. See `swaygraph load --help`.")
    scores, periods, scored_by = found
    scores = scores[scores.index.get_level_values("period") < periods.count]
    if scores.empty:
        raise InputError(
            "Nobody has a score in a period that has ended. From posts, a score takes "
            f"{options.min_posts} different texts in one period. Set a longer period, or a lower "
            "min_posts if the posts are long."
        )
    periods = periods.first(scores.index.get_level_values("period").max() + 1)

    def ids(numbers: pd.Index) -> pd.Index:
        return kept.index[pd.Index(kept).get_indexer(numbers)]

    scored = scores.index.unique("user").to_numpy()
    bounds = periods.bounds.clip(max=before).tolist()
    given = {"bounds": bounds, "leftOut": nodes[left_out].tolist(), "limit": options.contacts}
    contacts = _by_page(
        lambda page: pd.DataFrame(
            as_arrays(connection.row("values/contacts", nodes=page, **given))
        ),
        scored,
        "finding contacts",
    )
    contacts.insert(2, "rank", contacts.groupby(["user", "period"]).cumcount())
    contacts = contacts[contacts["friend"].isin(kept)]
    contacts = contacts.assign(user=ids(contacts["user"]), friend=ids(contacts["friend"]))
    named = [ids(scores.index.get_level_values("user")), scores.index.get_level_values("period")]
    scores.index = pd.MultiIndex.from_arrays(named, names=["user", "period"])
    log.info(
        "%s people have scores, in %d periods from %s",
        *(f"{len(scored):,}", periods.count, times.format_time(periods.starts[0])[:10]),
    )
    return Panel(
        scores.sort_index().dropna(axis="columns", how="all"), contacts, periods, scored_by
    )


def _by_page(read: Callable[[list[int]], pd.DataFrame], nodes: Ints, doing: str) -> pd.DataFrame:
    """Two pages at a time, since a query keeps only one of the server's cores busy."""
    asked = list(pages(nodes, _USERS_PER_PAGE))
    parts = track(threads.mapped(read, asked, threads=2), doing, len(asked))
    return pd.concat(parts, ignore_index=True)


def _from_scores(
    connection: Connection, nodes: Ints, options: ValuesOptions, before: int, now: int
) -> _Scores | None:
    def read(page: list[int]) -> pd.DataFrame:
        found = connection.row("values/scores", nodes=page, before=before)
        columns = as_arrays(found, dimension=object, score=float)
        return pd.DataFrame(columns).astype({"dimension": "str"})

    rows = _by_page(read, nodes, "reading scores")
    if rows.empty:
        return None
    time = rows["time"].to_numpy()
    periods = for_scores(rows["user"].to_numpy(), time, options.period, now)
    means = rows.assign(period=periods.number(time)).groupby(["user", "period", "dimension"])
    return _Scores(means["score"].mean().unstack().rename_axis(columns=None), periods)


def _from_posts(
    connection: Connection,
    nodes: pd.Series,
    options: ValuesOptions,
    scorer: posts.PostScorer,
    before: int,
    now: int,
) -> _Scores | None:
    # All the texts may not fit in memory, so those to be encoded are read again.
    rows = _by_page(
        lambda page: _read_posts(connection, page, before).drop(columns="text"),
        nodes.to_numpy(),
        "reading posts",
    )
    if rows.empty:
        return None
    time = rows.pop("time").to_numpy()
    periods = for_posts(time, options.period, now)
    rows = rows.assign(period=periods.number(time))
    chosen = posts.sample(rows[rows["period"] < periods.count], options)

    known = scorer.known()
    new = chosen.loc[~chosen["key"].isin(known.index), ["user", "key"]].drop_duplicates("key")
    if len(new):
        _encode(connection, new, nodes, scorer, before)
        known = scorer.known()
    # Again, in case some were deleted before they could be encoded.
    scored = posts.sample(chosen.merge(known, on="key"), options)
    means = posts.means(scored)
    if len(means) >= _FEWEST_TO_CORRELATE and options.min_posts > 1:
        found = (f"{name} {share:.2f}" for name, share in posts.reliability(scored).items())
        log.info("Split-half reliability of these scores: %s", ", ".join(found))
    return _Scores(means, periods, scorer.name)


def _encode(
    connection: Connection,
    new: pd.DataFrame,
    nodes: pd.Series,
    scorer: posts.PostScorer,
    before: int,
) -> None:
    log.info("Encoding %s new posts", f"{len(new):,}")
    ids = pd.Series(nodes.index, nodes)
    authors, counts = np.unique(new["user"], return_counts=True)
    for some in track(cut(counts, _POSTS_PER_SAVE), "encoding posts"):
        page = authors[some].tolist()
        wanted = new[new["user"].between(page[0], page[-1])]
        rows = _read_posts(connection, page, before).merge(wanted).drop_duplicates("key")
        if len(rows):
            scorer.add(rows.assign(user=rows["user"].map(ids)))


def _read_posts(connection: Connection, nodes: list[int], before: int) -> pd.DataFrame:
    found = connection.row("values/posts", nodes=nodes, before=before)
    rows = pd.DataFrame(as_arrays(found, text=object))
    return rows.assign(key=keys_of(found["text"]))
