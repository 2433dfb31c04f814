"""What an event would sell if it went as earlier ones did. It needs no forecast of any person."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.schema.tables import ATTRIBUTE
from swaygraph.times import ALWAYS, NEVER
from swaygraph.utils.arrays import Array, Floats, Ints, Keys, find, keys_of, lookup

_FEWEST_EVENTS, _MOST_EVENTS = 5, 50_000
_HALF_LIFE = 10  # in events of the same series
_LEAST_SEEN = 0.25  # of the demand, for an event that sold out
_SHARES = np.linspace(0, 1, 101)


class PastSales(NamedTuple):
    """`leads` are the percentiles of how long before an event's closing people act.

    Events that have the same value in one `column`, such as the organiser, make a series. `sizes`
    has the recent mean demand of each of the `series`, and `size` is that of any event.
    """

    leads: Floats
    column: Array
    series: Keys
    sizes: Floats
    size: float

    @classmethod
    def of(cls, history: History) -> Self:
        """The column is the one by which earlier events have best foretold each next one."""
        closes, (_, item, time) = history.items["closes"].to_numpy(), history.actions
        over = history.items["event"].to_numpy() & (closes > history.began)
        past = np.flatnonzero(over & (closes <= history.as_of))
        past = past[np.argsort(closes[past], kind="stable")][-_MOST_EVENTS:]
        # An event that sold out shows only the first part of its sales curve.
        early = closes[past] - history.closes[past]
        dated = np.isin(item, past[early == 0]) & (time > ALWAYS)
        if len(past) < _FEWEST_EVENTS or not dated.any():
            return cls(_SHARES, np.array("category"), keys_of([]), np.zeros(0), np.nan)
        # A check-in at the door counts in the event's last moment.
        leads = np.quantile(np.maximum(closes[item[dated]] - time[dated], 1), _SHARES)

        seen = np.maximum(1 - _share_after(early, leads), _LEAST_SEEN)
        events = history.items.iloc[past]
        sold = pd.Series(np.diff(history.cascade_start)[past] / seen)
        usual = sold.ewm(halflife=5 * _HALF_LIFE).mean()

        def sizes(column: str) -> pd.Series:
            """After each event. A series begins with one event of the usual size."""
            series = sold.groupby(_labels(events, column))
            own, count = series.ewm(halflife=_HALF_LIFE).mean().droplevel(0), series.cumcount() + 1
            return (own * count + usual) / (count + 1)

        def error(column: str) -> float:
            before = sizes(column).groupby(_labels(events, column)).shift().fillna(usual.shift())
            return float((np.sqrt(sold) - np.sqrt(before)).pow(2).sum())

        attributes = events.columns[events.columns.str.startswith(ATTRIBUTE)]
        column = min(["category", "place", *sorted(attributes)], key=error)
        latest = sizes(column).groupby(_labels(events, column)).last()
        order = np.argsort(keys := keys_of(latest.index))
        return cls(leads, np.array(column), keys[order], latest.to_numpy()[order], usual.iloc[-1])

    def expected(self, history: History, items: Ints, horizon: int) -> tuple[Floats, Floats]:
        """The usual sales so far, and within the horizon. They are NaN where nothing is usual."""
        events = history.items.iloc[items]
        series = keys_of(_labels(events, str(self.column)))
        size = lookup(self.sizes, find(self.series, series), self.size)
        closes = np.where(events["closes"] < NEVER, events["closes"], np.nan)

        def after(time: Ints) -> Floats:
            return _share_after(closes - time, self.leads)

        start, end = map(after, history.open_window(items, horizon))
        whole = np.maximum(after(history.opens[items]), 1e-9)
        return size * (whole - start).clip(0) / whole, size * (start - end) / whole


def _share_after(lead: Array, leads: Floats) -> Floats:
    """The share of an event's sales that comes within so long of its closing."""
    return np.asarray(np.interp(lead, leads, _SHARES, left=0))


def _labels(events: pd.DataFrame, column: str) -> Array:
    """Events that lack the value make one series."""
    place = events["latitude"].astype("str") + " " + events["longitude"].astype("str")
    labels = events.assign(place=place).reindex(columns=[column])[column]
    return np.asarray(labels.astype("str").fillna(""))
