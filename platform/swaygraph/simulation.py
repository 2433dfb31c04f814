"""A simulated town in which the influence on every tie is known.

People go to venues and dated events of their own accord, by taste and neighbourhood, so friends
are alike even with no influence at all. Each visit then brings each friend along with that tie's
probability, after a delay. A few people know very many others.
"""

import heapq
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from swaygraph.utils.arrays import Array, Floats, Ints, offsets

_NEIGHBOURHOOD = 60
_GIVEN = """Ada Amir Bea Carlos Chen Dara Elif Farah Gus Hana Imani Ivo Jun Kofi Lena Mateo Mei Nia
    Noor Omar Priya Rosa Sam Tariq Uma Vera Wen Yara Yusuf Zoe"""
_FAMILY = """Abe Bauer Costa Diaz Eze Fox Gill Haddad Ito Jensen Khan Lund Moreau Novak Okafor Park
    Quinn Rossi Silva Tan"""
_STREETS = """Amber Birch Canal Copper Harbour Juniper Lantern Maple Meadow Mill Orchard Quarry
    River Station Tower Willow"""
_VENUES = ["Cafe", "Jazz Club", "Climbing Gym", "Gallery", "Cinema", "Bookshop"]
_EVENTS = ["Tasting", "Concert", "Fun Run", "Vernissage", "Film Night", "Reading"]
# What the tables of `simulate_shop` mean, as in swaygraph.toml.
SHOP_SETTINGS = {
    "actions": {"counts": ["purchased"], "undoes": ["refunded"], "signals": ["viewed"]},
    "attributes": {"users": ["district", "age"], "items": ["organiser"]},
}
_CATEGORIES = ["food", "music", "sport", "art", "film", "books"]


@dataclass(frozen=True, eq=False)
class Town:
    """Tables that `load` takes, and `truth`: the source, target and probability of each tie."""

    users: pd.DataFrame
    items: pd.DataFrame
    friends: pd.DataFrame
    actions: pd.DataFrame
    truth: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: rows for name, rows in vars(self).items() if name != "truth"}


def simulate_town(
    users: int = 400,
    actions_per_user: int = 40,
    influence: float = 1.0,
    days: int = 360,
    end: str = "2025-06-01",
    seed: int = 0,
) -> Town:
    """The `days` before `end`. With `influence=0`, friends only share tastes."""
    rng = np.random.default_rng(seed)
    home = np.arange(users) // _NEIGHBOURHOOD
    centres = rng.normal([45.0, 7.0], 0.03, (home[-1] + 1, 2))
    ties = _draw_ties(rng, home)
    source, target = np.unique(np.vstack([ties, ties[:, ::-1]]), axis=0).T
    reach = np.sqrt(np.maximum(np.bincount(source, minlength=users) / 12, 1))
    sway, susceptibility = rng.lognormal(0, 0.8, users) / reach, rng.lognormal(0, 0.4, users)
    chance = (
        0.035
        * influence
        * sway[source]
        * susceptibility[target]
        * rng.lognormal(0, 0.5, len(source))
    )
    chance = np.minimum(chance, 0.7)

    items = _draw_items(rng, 2 * users, len(centres), days)
    own = _draw_own_actions(rng, home, items, int(0.7 * users * actions_per_user))
    closes = np.minimum(items["starts"].fillna(days), days).to_numpy()
    log = spread(rng, own, offsets(np.bincount(source, minlength=users)), target, chance, closes)

    def dated(day: pd.Series) -> pd.Series:
        since_end = pd.to_timedelta(day - days, unit="D").dt.floor("s")
        return pd.Timestamp(end, tz="UTC") + since_end

    people = _names(rng, [f"{a} {b}" for a, b in product(_GIVEN.split(), _FAMILY.split())], users)
    user_ids = _slugs(people).to_numpy()
    event = items["starts"].notna().to_numpy()
    sort = np.where(event, np.take(_EVENTS, items["taste"]), np.take(_VENUES, items["taste"]))
    titles = _numbered(pd.Series(rng.choice(_STREETS.split(), len(items))) + " " + sort)
    item_ids = _slugs(titles).to_numpy()
    return Town(
        users=pd.DataFrame({"user": user_ids, "name": people, **_near(rng, centres[home])}),
        items=pd.DataFrame(
            {
                "item": item_ids,
                "name": titles,
                "kind": np.where(event, "event", "venue"),
                "category": np.take(_CATEGORIES, items["taste"]),
                **_near(rng, centres[items["place"]]),
                "opens_at": dated(items["opens"].where(event)),
                "starts_at": dated(items["starts"]),
            }
        ),
        friends=pd.DataFrame(user_ids[ties], columns=["user", "friend"]),
        actions=pd.DataFrame(
            {
                "user": user_ids[log["user"]],
                "item": item_ids[log["item"]],
                "time": dated(log["day"]),
            }
        ),
        truth=pd.DataFrame(
            {"source": user_ids[source], "target": user_ids[target], "probability": chance}
        ),
    )


def simulate_shop(town: Town, seed: int = 0) -> dict[str, pd.DataFrame]:
    """The tables of a ticket shop that serves the town. Its actions are the town's, as purchases.

    People view what they go on to buy, and twice as much that they do not. A few get a refund.
    Buyers invite friends, above all those who soon follow. Some events sell out.
    """
    rng, end = np.random.default_rng(seed), town.actions["time"].max()

    def days(mean: float, count: int) -> pd.TimedeltaIndex:
        return pd.to_timedelta(rng.exponential(mean, count), unit="D").ceil("s")

    users, items = town.users, town.items
    users = users.assign(
        district=[f"district-{row // _NEIGHBOURHOOD}" for row in range(len(users))],
        age=rng.integers(18, 70, len(users)),
    )
    items = items.assign(
        organiser=items["category"] + rng.choice([" club", " society", " house"], len(items)),
        price=rng.choice([10, 25, 60], len(items)),
        capacity=np.where(items["kind"] == "event", rng.choice([10, 40, 300], len(items)), np.nan),
    )
    sales = town.actions.sort_values("time").merge(items[["item", "price", "capacity"]])
    sales = sales[~(sales.groupby("item").cumcount() >= sales["capacity"])]
    sales = sales.drop(columns="capacity").rename(columns={"price": "amount"})
    idle = sales.sample(frac=2, replace=True, random_state=rng)
    views = pd.concat([sales, idle.assign(user=rng.permutation(idle["user"].to_numpy()))])
    refunds = sales.sample(frac=0.02, random_state=rng)
    kinds = [
        sales.assign(kind="purchased"),
        views.assign(kind="viewed", time=views["time"] - days(3, len(views)), amount=np.nan),
        refunds.assign(
            kind="refunded", time=refunds["time"] + days(2, len(refunds)), amount=-refunds["amount"]
        ),
    ]
    sent = sales.merge(town.truth.rename(columns={"source": "user", "target": "other"}))
    sent = sent.merge(sales.rename(columns={"user": "other", "time": "then"}), "left")
    follows = (sent["then"] - sent["time"]).between(pd.Timedelta(0), pd.Timedelta(days=10))
    sent = sent[rng.random(len(sent)) < np.where(follows, 0.4, 0.01)]
    sent = sent[["user", "other", "item"]].assign(time=sent["time"] + days(0.1, len(sent)))
    dated = {"actions": pd.concat(kinds), "interactions": sent}
    dated = {name: rows[rows["time"] <= end].sort_values("time") for name, rows in dated.items()}
    return {"users": users, "items": items, "friends": town.friends} | dated


def _draw_ties(rng: np.random.Generator, home: Ints) -> Ints:
    users = len(home)
    first = rng.integers(0, users, 4 * users)
    neighbour = home[first] * _NEIGHBOURHOOD + rng.integers(0, _NEIGHBOURHOOD, len(first))
    popularity = 1 / (rng.permutation(users) + 1)
    anyone = rng.choice(users, len(first), p=popularity / popularity.sum())
    second = np.where((rng.random(len(first)) < 0.8) & (neighbour < users), neighbour, anyone)
    return np.unique(np.sort(np.column_stack([first, second])[first != second]), axis=0)


def _draw_items(rng: np.random.Generator, count: int, places: int, days: int) -> pd.DataFrame:
    opens = rng.uniform(-30, days, count)
    return pd.DataFrame(
        {
            "place": np.arange(count) % places,
            "taste": rng.integers(0, len(_CATEGORIES), count),
            "appeal": rng.lognormal(0, 0.9, count),
            "opens": opens,
            "starts": np.where(rng.random(count) < 0.3, opens + rng.uniform(20, 50, count), np.nan),
        }
    )


def _draw_own_actions(
    rng: np.random.Generator, home: Ints, items: pd.DataFrame, count: int
) -> pd.DataFrame:
    """What people would do with no friends: things nearby, things to their taste, or anything."""
    activity = rng.lognormal(0, 0.6, len(home))
    user = rng.choice(len(home), count, p=activity / activity.sum())
    taste = (home + rng.geometric(0.55, len(home))) % len(_CATEGORIES)
    appeal = items["appeal"].to_numpy()
    item = rng.choice(len(items), count, p=appeal / appeal.sum())
    reason = rng.choice(["place", "taste", "whim"], count, p=[0.45, 0.4, 0.15])
    for column, of_user in (("place", home), ("taste", taste)):
        choosers = np.flatnonzero(reason == column)
        wants = pd.Series(choosers).groupby(of_user[user[choosers]]).indices
        for value, options in items.groupby(column).indices.items():
            rows, shares = choosers[wants.get(value, [])], appeal[options] / appeal[options].sum()
            item[rows] = rng.choice(options, len(rows), p=shares)
    opens, starts = items["opens"].to_numpy()[item], items["starts"].to_numpy()[item]
    wait = np.where(
        np.isnan(starts), rng.gamma(1.5, 40, count), rng.random(count) * (starts - opens)
    )
    return pd.DataFrame({"day": opens + wait, "user": user, "item": item}).query("day >= 0")


def spread(
    rng: np.random.Generator,
    own: pd.DataFrame,
    tie_start: Ints,
    target: Ints,
    chance: Floats,
    closes: Array,
    delay: float = 4.5,
) -> pd.DataFrame:
    """Independent cascades: each first action has one try at each friend. `delay` is a mean.

    `cause` is the friend who brought an action on, or -1.
    """
    due = sorted(own.assign(cause=-1).itertuples(index=False, name=None))
    first: dict[tuple[int, int], tuple[int, int, float, int]] = {}
    while due:
        day, user, item, cause = heapq.heappop(due)
        if day < closes[item] and (user, item) not in first:
            first[user, item] = user, item, day, cause
            ties = slice(tie_start[user], tie_start[user + 1])
            for friend in target[ties][rng.random(ties.stop - ties.start) < chance[ties]].tolist():
                heapq.heappush(due, (day + rng.gamma(1.5, delay / 1.5), friend, item, user))
    return pd.DataFrame(first.values(), columns=["user", "item", "day", "cause"])


def _names(rng: np.random.Generator, choices: list[str], count: int) -> pd.Series:
    return _numbered(pd.Series(np.resize(rng.permutation(choices), count)))


def _numbered(names: pd.Series) -> pd.Series:
    """The second "Mill Cafe" becomes "Mill Cafe 2"."""
    repeat = names.groupby(names).cumcount() + 1
    return names.where(repeat == 1, names + " " + repeat.astype("str"))


def _slugs(names: pd.Series) -> pd.Series:
    return names.str.lower().str.replace(" ", "-")


def _near(rng: np.random.Generator, centres: Floats) -> dict[str, Floats]:
    latitude, longitude = rng.normal(centres, 0.004).round(5).T
    return {"latitude": latitude, "longitude": longitude}
