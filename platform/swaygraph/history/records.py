"""Everything recorded, at any time, and the rules that turn it into a History as of one time."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history import anomalies
from swaygraph.history.history import Actions, History, Ties, described, pair_codes
from swaygraph.schema.tables import TABLES, Tables, ids_in, positions
from swaygraph.times import ALWAYS, DAY, HOUR, NEVER, now
from swaygraph.utils.arrays import Bools, Ints, keys_of, run_starts, sort_order, take, where


class Log(NamedTuple):
    user: Ints
    item: Ints
    time: Ints
    yes: Bools


@dataclass(frozen=True, eq=False)
class Records:
    """Numbered and sorted as in a History. Ties have one row per kind and direction."""

    users: pd.DataFrame
    items: pd.DataFrame
    ties: Ties
    log: Log

    @classmethod
    def of(cls, users: pd.DataFrame, items: pd.DataFrame, ties: Ties, log: Log) -> Self:
        """`users` and `items` are checked tables, indexed by id in sorted order."""
        ties = Ties(ties.source.astype(np.int32), ties.target.astype(np.int32), *ties[2:])
        log = Log(log.user.astype(np.int32), log.item.astype(np.int32), *log[2:])
        return cls(
            _places(users),
            _item_features(items),
            take(ties, sort_order(ties.target, ties.source)),
            take(log, sort_order(log.user, log.item, log.time)),
        )

    @classmethod
    def from_tables(cls, tables: Tables) -> Self:
        users, items = ids_in(tables, "users"), ids_in(tables, "items")

        def table(name: str) -> pd.DataFrame:
            return tables.get(name, pd.DataFrame()).reindex(columns=list(TABLES[name].columns))

        def numbers(known: pd.Index, ids: pd.Series) -> Ints:
            return np.asarray(positions(known, ids))

        directions = [
            (table("friends"), "user", "friend"),
            (table("friends"), "friend", "user"),
            (table("follows"), "followee", "follower"),
        ]
        ties = [
            Ties(
                numbers(users, rows[source]),
                numbers(users, rows[target]),
                _times(rows["since"], ALWAYS),
                _times(rows["until"], NEVER),
            )
            for rows, source, target in directions
        ]
        actions = table("actions")
        log = Log(
            numbers(users, actions["user"]),
            numbers(items, actions["item"]),
            _times(actions["time"], ALWAYS),
            actions["status"].astype("boolean").to_numpy(bool, na_value=True),
        )
        return cls.of(
            table("users").set_index("user").reindex(users),
            table("items").set_index("item").reindex(items),
            Ties(*map(np.concatenate, zip(*ties, strict=True))),
            log,
        )

    @property
    def last_time(self) -> int:
        """The time of the latest action or answer that is no stray; ALWAYS if none has a time."""
        time = self.log.time
        # A load refuses times in the future, but an attached graph may hold them.
        return (anomalies.extent(time[time < now() + 2 * DAY]) or [ALWAYS])[-1]

    def without(self, ids: pd.Index) -> Self:
        """The records as they would be had they never held these users."""
        kept = ~self.users.index.isin(ids)
        if kept.all():
            return self
        number = np.cumsum(kept, dtype=np.int32) - 1
        ties = take(self.ties, kept[self.ties.source] & kept[self.ties.target])
        log = take(self.log, kept[self.log.user])
        return replace(
            self,
            users=self.users[kept],
            ties=ties._replace(source=number[ties.source], target=number[ties.target]),
            log=log._replace(user=number[log.user]),
        )

    def history(self, as_of: int, bulk_hours: Ints | None = None) -> History:
        """A part of a log can be told the whole's `bulk_hours`."""
        ties = _ties_as_of(self.ties, as_of)
        visits, declines = _answers_as_of(self.log, as_of)
        is_first = run_starts(pair_codes(visits.user, visits.item))
        first = where(visits, is_first)
        if bulk_hours is None:
            bulk_hours = anomalies.bulk_imports(*first)
        if len(bulk_hours):
            visits = _undated(visits, np.isin(visits.time // HOUR, bulk_hours) & is_first)
            first = where(visits, is_first)
        # Someone who only turns up later is left out, or their mere presence would leak.
        users = np.array(self.users["latitude"].notna())
        items = np.array(described(self.items))
        for named in (ties.source, ties.target, visits.user, declines.user):
            users[named] = True
        items[visits.item] = items[declines.item] = True
        whole = History(as_of, self.users, self.items, ties, first, visits, declines, bulk_hours)
        return whole if users.all() and items.all() else whole.only(users, items)


def _ties_as_of(ties: Ties, as_of: int) -> Ties:
    ties = where(ties, (ties.since < as_of) & (ties.source != ties.target))
    if (ending := (ties.until >= as_of) & (ties.until < NEVER)).any():
        ties = ties._replace(until=np.where(ending, NEVER, ties.until))
    # A friendship and a follow in the same direction are one tie.
    first = np.flatnonzero(run_starts(pair_codes(ties.target, ties.source)))
    if len(first) == len(ties.source):
        return ties
    since, until = np.minimum.reduceat(ties.since, first), np.maximum.reduceat(ties.until, first)
    return Ties(ties.source[first], ties.target[first], since, until)


def _answers_as_of(log: Log, as_of: int) -> tuple[Actions, Actions]:
    """The yeses that no later no has withdrawn, and the noes that nothing has followed."""
    log = where(log, log.time < as_of)
    rows = Actions(log.user, log.item, log.time)
    if log.yes.all():
        return rows, take(rows, ~log.yes)
    first = run_starts(pair_codes(log.user, log.item))
    pair, row = np.cumsum(first) - 1, np.arange(len(first))
    last_no = np.maximum.reduceat(np.where(log.yes, -1, row), np.flatnonzero(first))
    return take(rows, row > last_no[pair]), take(rows, np.roll(first, -1) & ~log.yes)


def _undated(rows: Actions, which: Bools) -> Actions:
    return rows._replace(time=np.where(which, ALWAYS, rows.time))


def _times(column: pd.Series, missing: int) -> Ints:
    return np.asarray(column.astype("Int64").to_numpy(np.int64, na_value=missing))


def _places(rows: pd.DataFrame) -> pd.DataFrame:
    places = rows[["latitude", "longitude"]].astype(float).rename_axis("id")
    return places.assign(key=keys_of(rows.index.tolist()))


def _item_features(items: pd.DataFrame) -> pd.DataFrame:
    kind = items["kind"].astype("str").str.lower()
    starts, closes = _times(items["starts_at"], NEVER), _times(items["closes_at"], NEVER)
    event = np.asarray((kind == "event") | ((starts < NEVER) & (kind != "venue")))
    return _places(items).assign(
        category=items["category"].astype("str"),
        tags=items["tags"].astype("str"),
        event=event,
        opens=_times(items["opens_at"], ALWAYS),
        starts=starts,
        closes=np.where(event & (closes == NEVER), starts, closes),
    )
