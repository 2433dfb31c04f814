"""What an event would sell if it went as earlier ones did. It needs no forecast of any person."""

from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.schema.tables import ATTRIBUTE
from swaygraph.times import ALWAYS, NEVER
from swaygraph.utils.arrays import Array, Floats, Ints, Keys, find, keys_of, lookup, rank_within

_FEWEST_EVENTS, _MOST_EVENTS = 5, 50_000
_HALF_LIVES = (10, 100)  # in events of the same series
_MOST_COLUMNS = 3
_LEAST_SEEN = 0.25  # of the demand, for an event that sold out
_SHARES = np.linspace(0, 1, 101)


class SalesCurve(NamedTuple):
    """`leads` are the percentiles of how long before an event's closing people act.

    Where most events have an opening, they are shares of its time on sale, whose median is `span`.
    Otherwise that is 0, and they are in milliseconds.
    """

    leads: Floats
    span: float

    @classmethod
    def of(cls, history: History, events: Ints) -> Self | None:
        _, item, time = history.actions
        dated = np.isin(item, events) & (time > ALWAYS)
        if not dated.any():
            return None
        opens, closes = history.opens[events], history.closes[events]
        spans = (closes - opens)[opens > ALWAYS]
        curve = cls(_SHARES, float(np.median(spans)) if 2 * len(spans) > len(events) else 0)
        # A check-in at the door counts in the event's last moment.
        leads = np.maximum(curve._lead(history, item[dated], time[dated]), 1e-12)
        return curve._replace(leads=np.quantile(leads, _SHARES))

    def share_after(self, history: History, items: Ints, time: Ints) -> Floats:
        """The share of each event's sales that comes after a time. NaN if it never closes."""
        return np.asarray(np.interp(self._lead(history, items, time), self.leads, _SHARES, left=0))

    def _lead(self, history: History, items: Ints, time: Ints) -> Floats:
        opens, closes = history.opens[items], history.items["closes"].to_numpy()[items]
        closes = np.where(closes < NEVER, closes, np.nan)
        span = np.where(opens > ALWAYS, closes - opens, self.span) if self.span else 1
        return np.asarray((closes - time) / np.maximum(span, 1))


class PastSales(NamedTuple):
    """An event's usual demand is the `size` of any, times a factor for each series that it is in.

    A series is the events that have one value in one of the `columns`, such as an organiser's.
    """

    curve: SalesCurve
    size: float
    columns: Array
    series: Keys
    factors: Floats

    @classmethod
    def of(cls, history: History) -> Self:
        """Columns are added for as long as they have helped to foretell each next event."""
        closes = history.items["closes"].to_numpy()
        over = history.items["event"].to_numpy() & (closes > history.began)
        past = np.flatnonzero(over & (closes <= history.as_of))
        past = past[np.argsort(closes[past], kind="stable")][-_MOST_EVENTS:]
        # An event that sold out shows only the first part of its curve.
        curve = SalesCurve.of(history, past[closes[past] == history.closes[past]])
        if len(past) < _FEWEST_EVENTS or curve is None:
            return cls(SalesCurve(_SHARES, 0), np.nan, np.zeros(0, str), keys_of([]), np.zeros(0))
        seen = 1 - curve.share_after(history, past, history.closes[past])
        demand = np.diff(history.cascade_start)[past] / np.maximum(seen, _LEAST_SEEN)

        events, size = history.items.iloc[past], float(demand.mean())
        attributes = sorted(events.columns[events.columns.str.startswith(ATTRIBUTE)])
        series = {c: _series(events, c) for c in ("category", "place", "price", *attributes)}
        columns: list[str] = []
        factors, usual = [pd.Series([], keys_of([]), float)], np.full(len(past), size)

        def error(estimate: Floats) -> float:
            return float(np.square(np.sqrt(demand) - np.sqrt(estimate)).sum())

        while len(columns) < _MOST_COLUMNS:
            tried = (
                (column, *_factors(series[column], demand, usual, half_life))
                for column, half_life in product(sorted(series.keys() - columns), _HALF_LIVES)
            )
            column, better, latest = min(tried, key=lambda found: error(found[1]))
            if error(better) >= error(usual):
                break
            columns, factors, usual = [*columns, column], [*factors, latest], better
        table = pd.concat(factors).sort_index()
        return cls(curve, size, np.array(columns, str), table.index.to_numpy(), table.to_numpy())

    def expected(self, history: History, items: Ints, horizon: int) -> tuple[Floats, Floats]:
        """The usual sales so far, and within the horizon. They are NaN where nothing is usual."""
        events, size = history.items.iloc[items], np.full(len(items), self.size)
        for column in self.columns.tolist():
            size *= lookup(self.factors, find(self.series, _series(events, column)), 1.0)
        moments = history.opens[items], *history.open_window(items, horizon)
        whole, start, end = (self.curve.share_after(history, items, time) for time in moments)
        size /= np.maximum(whole, 1e-9)
        return size * (whole - start), size * (start - end)


def _series(events: pd.DataFrame, column: str) -> Keys:
    """Events that lack the value make one series."""
    if column == "place":
        return keys_of(map(str, events[["latitude", "longitude"]].to_numpy().tolist()))
    return keys_of(f"{column}={value}" for value in events.get(column, [np.nan] * len(events)))


def _factors(
    series: Keys, demand: Floats, usual: Floats, half_life: float
) -> tuple[Floats, pd.Series]:
    """The usual demand, corrected by the earlier events of each series; and each one's last factor.

    A factor is the recent ratio of demand to usual demand, after one event of the mean size.
    """
    from scipy.signal import lfilter

    order, decay = np.argsort(series, kind="stable"), 0.5 ** (1 / half_life)
    keys, rank = series[order], rank_within(series[order])
    sums = lfilter([1], [1, -decay], np.pad([demand[order], usual[order]], [(0, 0), (1, 0)]))
    # The filter ran on from the series before, whose part has only decayed since.
    sums = sums[:, 1:] - sums[:, np.arange(len(rank)) - rank] * decay ** (rank + 1)
    after = np.divide(*(sums.clip(0) + demand.mean()))
    before = np.empty(len(order))
    before[order] = np.where(rank > 0, np.roll(after, 1), 1)
    last = np.roll(rank, -1) == 0
    return usual * before, pd.Series(after[last], keys[last])
