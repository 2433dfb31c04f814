"""Features of one user or one item: how much has happened, and how lately.

Each table ends with an extra row for a user or item of whom nothing is known, which row -1 finds.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swaygraph.history.history import Actions, History
from swaygraph.models.sway.features.timeline import Timeline, first_visits
from swaygraph.times import ALWAYS, DAY, NEVER
from swaygraph.utils.arrays import Array, Floats, Ints, Keys, find, keys_of, lookup, take

_SCALES = np.array([1 / 16, 1 / 4, 1, 4])  # of the horizon
_LONG_AGO = 2000.0  # days
_LATEST_VISITS = 15

_ACTIVITY = "{0}_firsts:5 {0}_visits:4 {0}_newest {0}_oldest"
USER_FEATURES = f"""{_ACTIVITY.format("user")} user_item_fame user_ties user_declines user_days:3
    latest_item_fame latest_item_age latest_discoveries"""
ITEM_FEATURES = f"""{_ACTIVITY.format("item")} category_adopters category_lately adopter_activity
    item_share:3 item_declines event until_closing since_opening until_opening time_on_sale
    sale_elapsed located"""


def fading(history: History, time: Ints, scale: float) -> Floats:
    """1 for what has just happened, falling to 0 for what is much older than `scale`."""
    return np.exp(np.maximum((time - history.as_of) / scale, -30).astype(np.float32))


def log_days(length: Array) -> Floats:
    return np.asarray(np.log(np.clip(length / DAY, 0, _LONG_AGO) + 0.25))


def user_table(timeline: Timeline, history: History, horizon: int) -> Floats:
    count = history.n_users + 1
    user, item, time = history.actions
    popularity = np.log(np.diff(history.cascade_start)[item])
    declined = fading(history, history.declines.time, 2 * horizon)
    who, _, day = take(history.visits, timeline.opens_day)
    days = (np.bincount(who, fading(history, day, scale * horizon), count) for scale in _SCALES[1:])
    weight = timeline.latest(_LATEST_VISITS)[first_visits(history)]
    age = time.astype(float) - history.appeared[item]

    def of_latest(values: Array) -> Floats:
        """The mean over a user's latest first actions, drawn toward everyone's."""
        usual = (weight @ values.astype(float)) / (weight.sum() + 1e-9)
        totals = np.bincount(user, weight * values, count) + usual
        return np.asarray(totals / (np.bincount(user, weight, count) + 1))

    return np.stack(
        [
            *_activity(history, "user", count, horizon),
            np.bincount(user, popularity, count) / np.bincount(user, minlength=count).clip(1),
            np.log1p(np.bincount(history.ties.target, history.live, count)),
            np.log1p(np.bincount(history.declines.user, declined, count)),
            *(np.log(active + 0.1) for active in days),
            *map(of_latest, (popularity, log_days(age), age == 0)),
        ],
        axis=1,
        dtype=np.float32,
    )


def adopter_table(history: History, horizon: int) -> Floats:
    """What a user's action says of an item: the log of their actions, and three weights.

    One who does everything says less than one who does little. At each time scale, everyone's
    weighted actions add up to about 1, so an item's share does not rise with the whole graph's.
    """
    user, _, time = history.actions
    count = history.n_users + 1
    lately = [np.bincount(user, fading(history, time, s * horizon), count) for s in _SCALES[1:]]
    weights = (1 / np.sqrt(recent + 1) / (np.sqrt(recent).sum() + 1) for recent in lately)
    done = np.log(np.bincount(user, minlength=count).clip(1))
    return np.stack([done, *weights], axis=1, dtype=np.float32)


class Categories(NamedTuple):
    """By sorted `key`, the adopters of an item of each category: in all, and lately."""

    key: Keys
    adopters: Floats

    @classmethod
    def of(cls, history: History, horizon: int) -> Self:
        code, keys = _categories(history)
        item, count = history.actions.item, history.n_items
        adopters = np.diff(history.cascade_start)
        recent = np.bincount(item, fading(history, history.actions.time, horizon), count)
        begun, ever, lately = (
            np.bincount(code, weight, len(keys)) for weight in (adopters > 0, adopters, recent)
        )
        rates = np.column_stack([ever + 1, lately + 0.1]) / (begun + 1)[:, None]
        return cls(np.sort(keys), np.log(rates[np.argsort(keys)]))

    def of_items(self, history: History) -> Floats:
        code, keys = _categories(history)
        by_code = lookup(self.adopters, find(self.key, keys), np.log([1, 0.1]))
        return np.asarray(by_code[np.append(code, 0)])


def _categories(history: History) -> tuple[Ints, Keys]:
    """A number for each item's category, which is 0 for none; and each number's key."""
    code, names = pd.factorize(history.items["category"].array)
    return code + 1, np.append(np.uint64(0), keys_of(names.tolist()))


def item_table(history: History, horizon: int, categories: Categories, adopters: Floats) -> Floats:
    """`adopters` has the whole graph's `adopter_table`, for this history's users."""
    count, items, (user, item, time) = history.n_items + 1, history.items, history.actions
    done, *weights = adopters.T
    shares = (
        np.bincount(item, weight[user] * fading(history, time, scale * horizon), count)
        + weight[-1] / 100
        for weight, scale in zip(weights, _SCALES[1:], strict=True)
    )
    has_sale = (history.opens > ALWAYS) & (history.closes < NEVER)
    sale = np.where(has_sale, history.closes.astype(float) - history.opens, np.inf).clip(1)
    dates = [
        items["event"].to_numpy(),
        log_days(history.closes - history.as_of) - np.log(_LONG_AGO + 0.25),
        log_days(history.as_of - history.opens) - np.log(_LONG_AGO + 0.25),
        log_days(history.opens - history.as_of) - np.log(0.25),
        log_days(sale) - np.log(_LONG_AGO + 0.25),
        ((history.as_of - history.opens) / sale).clip(0, 1),
        ~np.isnan(items["latitude"].to_numpy()),
    ]
    return np.stack(
        [
            *_activity(history, "item", count, horizon),
            *categories.of_items(history).T,
            np.bincount(item, done[user], count) / np.bincount(item, minlength=count).clip(1),
            *map(np.log, shares),
            np.log1p(np.bincount(history.declines.item, minlength=count)),
            *(np.append(column, 0) for column in dates),
        ],
        axis=1,
        dtype=np.float32,
    )


def _activity(history: History, owner: str, count: int, horizon: int) -> list[Floats]:
    def counts(rows: Actions, scales: Floats) -> list[Floats]:
        weights = [None, *(fading(history, rows.time, scale * horizon) for scale in scales)]
        return [np.log(np.bincount(getattr(rows, owner), w, count) + 0.1) for w in weights]

    who, age = getattr(history.visits, owner), history.as_of - history.visits.time
    newest, oldest = np.full(count, np.inf), np.zeros(count)
    np.minimum.at(newest, who, age.astype(float))
    np.maximum.at(oldest, who, age.astype(float))
    firsts, no_repeats = counts(history.actions, _SCALES), history.visits is history.actions
    return [
        *firsts,
        *(firsts[:4] if no_repeats else counts(history.visits, _SCALES[:3])),
        log_days(newest),
        log_days(oldest),
    ]
