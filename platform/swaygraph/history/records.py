"""Everything recorded, at any time, and the rules that turn it into a History as of one time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from swaygraph.history import anomalies, derived_ties
from swaygraph.history.derived_ties import Interactions
from swaygraph.history.history import (
    Actions,
    History,
    Ties,
    described,
    has_attributes,
    new_numbers,
    pair_codes,
)
from swaygraph.history.kinds import ActionGroup, Log, in_order, require_known_kinds, sorted_out
from swaygraph.history.seats import Seats
from swaygraph.history.side import Invitations, SideInformation
from swaygraph.schema.interpretation import Evidence, Interpretation
from swaygraph.schema.tables import ATTRIBUTE, TABLES, Role, Tables, ids_in, positions
from swaygraph.times import ALWAYS, HOUR, NEVER
from swaygraph.utils.arrays import Bools, Floats, Ints, keys_of, run_starts, sort_order, take, where

# Looking a type up by its name takes longer than making a short column of it.
TEXT = pd.StringDtype(na_value=np.nan)


class Nodes(NamedTuple):
    """Users or items by sorted id. The `columns` of their checked table may be plain lists."""

    ids: pd.Index
    columns: Mapping[str, Any]

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        return cls(rows.index, dict(rows.items()))


@dataclass(frozen=True, eq=False)
class Records:
    """Numbered and sorted as in a History. Ties have one row per kind and direction.

    `log` has the actions that count and those that undo them. `derive` says what else makes a tie.
    """

    users: pd.DataFrame
    items: pd.DataFrame
    ties: Ties
    log: Log
    seats: Seats
    side: SideInformation = field(default_factory=SideInformation)
    interactions: Interactions = field(default_factory=Interactions)
    derive: tuple[Evidence, ...] = ()

    @classmethod
    def of(
        cls,
        users: Nodes,
        items: Nodes,
        ties: Ties,
        actions: Sequence[ActionGroup],
        interactions: Interactions,
        interpretation: Interpretation,
    ) -> Self:
        """The rows of a user numbered -1 are left out, as are the actions on such an item."""
        ties = Ties(ties.source.astype(np.int32), ties.target.astype(np.int32), *ties[2:])
        log, side = sorted_out(actions, interpretation.actions)
        sender, other = interactions[:2]
        rows = where(interactions, (sender >= 0) & (other >= 0) & (sender != other))
        sent = Invitations(rows.other, rows.item, rows.time, rows.user.astype(np.int32))
        details, derive = item_features(items), interpretation.ties.derive
        return cls(
            _details(users),
            details,
            take(ties, sort_order(ties.target, ties.source)),
            log,
            Seats.of(details, log),
            side._replace(invitations=in_order([take(sent, _by_sender(sent))])),
            rows if "interactions" in derive else Interactions(),
            derive,
        )

    @classmethod
    def from_tables(cls, tables: Tables, interpretation: Interpretation | None = None) -> Self:
        interpretation = interpretation or Interpretation()
        users, items = ids_in(tables, "users"), ids_in(tables, "items")

        def table(name: str, attributes: Sequence[str] = ()) -> pd.DataFrame:
            columns = TABLES[name].with_attributes(attributes).columns
            return tables.get(name, pd.DataFrame()).reindex(columns=list(columns))

        def nodes(role: Role, ids: pd.Index) -> Nodes:
            rows = table(role, interpretation.attributes.of(role))
            return Nodes.of(rows.set_index(TABLES[role].ids[0]).reindex(ids))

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
        amount = actions["amount"].to_numpy(float)
        by_kind = actions.groupby([actions["kind"].astype("str").fillna(""), ~np.isnan(amount)])
        groups = [
            ActionGroup(kind, take(log, rows), amount[rows if priced else rows[:0]])
            for (kind, priced), rows in by_kind.indices.items()
        ]
        require_known_kinds(groups, interpretation.actions)
        met = table("interactions")
        return cls.of(
            nodes("users", users),
            nodes("items", items),
            Ties(*map(np.concatenate, zip(*ties, strict=True))),
            groups,
            Interactions(
                numbers(users, met["user"]),
                numbers(users, met["other"]),
                numbers(items, met["item"].astype("str").fillna("")),
                _times(met["time"], ALWAYS),
            ),
            interpretation,
        )

    @property
    def last_time(self) -> int:
        """The time of the latest action, answer or signal that is no stray, or ALWAYS."""
        tables = self.log, *self.side.tables()
        return anomalies.last_time(np.concatenate([rows.time for rows in tables]))

    def without(self, ids: pd.Index) -> Self:
        """The records as they would be had they never held these users, but for their seats."""
        kept = ~self.users.index.isin(ids)
        if kept.all():
            return self
        number = new_numbers(kept)
        ties = take(self.ties, kept[self.ties.source] & kept[self.ties.target])
        log = take(self.log, kept[self.log.user])
        met = take(self.interactions, kept[self.interactions.user] & kept[self.interactions.other])
        return replace(
            self,
            users=self.users[kept],
            ties=ties._replace(source=number[ties.source], target=number[ties.target]),
            log=log._replace(user=number[log.user]),
            side=self.side.renumbered(number, np.arange(len(self.items), dtype=np.int32)),
            interactions=met._replace(user=number[met.user], other=number[met.other]),
        )

    def history(self, as_of: int, bulk_hours: Ints | None = None) -> History:
        """A part of a log can be told the whole's `bulk_hours`."""
        return _only_known(self._with_derived_ties(self.up_to(as_of, bulk_hours)))

    def up_to(self, as_of: int, bulk_hours: Ints | None = None) -> History:
        """With no derived ties; and with every user and item, numbered as the records are."""
        ties = _ties_as_of(self.ties, as_of)
        visits, declines = _answers_as_of(self.log, as_of)
        is_first = run_starts(pair_codes(visits.user, visits.item))
        first = where(visits, is_first)
        if bulk_hours is None:
            bulk_hours = anomalies.bulk_imports(*first)
        if len(bulk_hours):
            visits = _undated(visits, np.isin(visits.time // HOUR, bulk_hours) & is_first)
            first = where(visits, is_first)
        items, side = self.seats.as_of(self.items, as_of), self.side.before(as_of)
        return History(as_of, self.users, items, ties, first, visits, declines, bulk_hours, side)

    def _with_derived_ties(self, history: History) -> History:
        found = []
        if "interactions" in self.derive:
            found.append(derived_ties.from_interactions(history, self.interactions))
        if "co-attendance" in self.derive:
            found.append(derived_ties.from_co_attendance(history))
        return derived_ties.added(history, found) if found else history


def _only_known(whole: History) -> History:
    """Someone who only turns up later is left out, or their mere presence would leak."""
    users = np.array(whole.users["latitude"].notna() | has_attributes(whole.users))
    items = np.array(described(whole.items))
    for named in (whole.ties.source, whole.ties.target, whole.side.invitations.sender):
        users[named] = True
    for rows in (whole.visits, whole.declines, *whole.side.tables()):
        users[rows.user] = items[rows.item] = True
    return whole if users.all() and items.all() else whole.only(users, items)


def _by_sender(sent: Invitations) -> Ints:
    """The rows that have an item, in an order that the order of loading cannot change."""
    order = sort_order(sent.sender)
    return order[sent.item[order] >= 0]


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


def _floats(column: ArrayLike) -> Floats:
    return np.asarray(column, dtype=float)


def _times(column: ArrayLike, missing: int) -> Ints:
    """A float holds any date's milliseconds exactly, and so too ALWAYS and NEVER."""
    times = _floats(column)
    return np.where(np.isnan(times), missing, times).astype(np.int64)


def _details(nodes: Nodes, **more: Any) -> pd.DataFrame:
    """In one step, since each change to a DataFrame takes as long as scoring a pair."""
    ids, given = nodes
    columns: dict[str, Any] = {name: _floats(given[name]) for name in ("latitude", "longitude")}
    attributes = {n: pd.array(given[n], dtype=TEXT) for n in given if n.startswith(ATTRIBUTE)}
    columns |= {"key": keys_of(ids.tolist()), **attributes, **more}
    return pd.DataFrame(columns, ids.rename("id"), copy=False)


def item_features(items: Nodes) -> pd.DataFrame:
    given = items.columns
    kind, names = pd.factorize(pd.array(given["kind"], dtype=TEXT))
    spelled = np.array([*map(str.lower, names.tolist()), ""])
    event, venue = ((spelled == name)[kind] for name in ("event", "venue"))
    starts, closes = _times(given["starts_at"], NEVER), _times(given["closes_at"], NEVER)
    event |= (starts < NEVER) & ~venue
    return _details(
        items,
        category=pd.array(given["category"], dtype=TEXT),
        tags=pd.array(given["tags"], dtype=TEXT),
        event=event,
        opens=_times(given["opens_at"], ALWAYS),
        starts=starts,
        closes=np.where(event & (closes == NEVER), starts, closes),
        price=_floats(given["price"]),
        # A venue's capacity is of one visit, and says nothing of how many will ever come.
        capacity=np.where(venue, np.nan, np.floor(_floats(given["capacity"]))),
    )
