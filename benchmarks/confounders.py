"""Worlds in which something other than influence makes friends act close together."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from swaygraph.simulation import simulate_town, spread
from swaygraph.utils.arrays import offsets

_EPOCH = pd.Timestamp("2020-01-01", tz="UTC")
_DAY = pd.Timedelta(days=1)
_NEIGHBOURHOOD = 60


@dataclass(frozen=True, eq=False)
class World:
    """`ties` has source, target and the true probability and together; `log` user, item, day."""

    ties: pd.DataFrame
    log: pd.DataFrame
    dates_only: bool = False

    @classmethod
    def of(
        cls, ties: pd.DataFrame, actions: pd.DataFrame, first: pd.Series | None = None
    ) -> "World":
        """From ids, with a row of source and target per tie. `first` are numbered first."""
        users = pd.Index(
            pd.concat([first, ties["source"], ties["target"], actions["user"]]).unique()
        )
        numbered = {end: users.get_indexer(ties[end]) for end in ("source", "target")}
        day = (pd.to_datetime(actions["time"], utc=True) - _EPOCH) / _DAY
        log = {"user": users.get_indexer(actions["user"]), "item": actions["item"].factorize()[0]}
        rows = pd.DataFrame(log | {"day": day.to_numpy()}).sort_values("day", kind="stable")
        ties = pd.DataFrame(numbered).drop_duplicates().query("source != target")
        return cls(
            ties.assign(probability=0.0, together=0.0),
            rows.drop_duplicates(["user", "item"]),
            dates_only=bool((day % 1 == 0).all()),
        )

    @property
    def users(self) -> int:
        return int(max(self.ties[["source", "target"]].max(axis=None), self.log["user"].max())) + 1

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        time = _EPOCH + (self.log["day"] * _DAY).dt.floor("D" if self.dates_only else "s")
        follows = self.ties[["target", "source"]].set_axis(["follower", "followee"], axis=1)
        return {"follows": follows, "actions": self.log[["user", "item"]].assign(time=time)}

    def doing(self, more: pd.DataFrame) -> "World":
        return replace(self, log=pd.concat([self.log, more[["user", "item", "day"]]]))

    def symmetric(self, values: np.ndarray) -> np.ndarray:
        """A value per tie, from one per tie, that is the same both ways."""
        ends = np.sort(self.ties[["source", "target"]], axis=1).T
        return pd.Series(values).groupby(list(ends)).transform("first").to_numpy()

    def friends_too(self, rng: np.random.Generator, chance: np.ndarray) -> pd.DataFrame:
        """Some of the actions again, by the doer's friends, at each tie's chance."""
        rows = self.log.merge(self.ties.assign(chance=chance), left_on="user", right_on="source")
        return rows[rng.random(len(rows)) < rows["chance"]].eval("user = target")


def town(
    confounders: Collection[str] = (),
    influence: float = 0,
    delay: float = 4.5,
    users: int = 2000,
    seed: int = 0,
) -> World:
    """The project's simulated town, where friends share tastes, with some of the CONFOUNDERS."""
    base, rng = simulate_town(users, influence=0, seed=seed), np.random.default_rng(seed)
    world = World.of(base.truth, base.actions, base.users["user"])
    for name in ("busy spells", "early birds", "adverts", "outings"):
        world = CONFOUNDERS[name](world, rng) if name in confounders else world
    world = with_influence(world, rng, 0.03 * influence, delay) if influence else world
    return met_there(world, rng) if "met there" in confounders else world


def with_influence(world: World, rng: np.random.Generator, mean: float, delay: float) -> World:
    """Independent cascades on top of the log, with this mean probability and delay in days."""
    ties = world.ties.sort_values("source", kind="stable")
    degree = np.bincount(ties["source"], minlength=world.users)
    sway = rng.lognormal(0, 0.8, world.users) / np.sqrt(np.maximum(degree / 12, 1))
    chance = sway[ties["source"]] * rng.lognormal(0, 0.6, len(ties))
    chance = np.minimum(chance * mean / chance.mean(), 0.7)
    ties = ties.assign(probability=chance)
    return replace(world, ties=ties, log=cascades(rng, world.log, ties, world.users, delay))


def cascades(
    rng: np.random.Generator, own: pd.DataFrame, ties: pd.DataFrame, users: int, delay: float
) -> pd.DataFrame:
    """People's `own` actions and all that follow, each with its `cause`. Ties come by source."""
    start = offsets(np.bincount(ties["source"], minlength=users))
    closes = np.full(own["item"].max() + 1, own["day"].max() + 1e-9)
    target, chance = ties["target"].to_numpy(), ties["probability"].to_numpy()
    return spread(rng, own[["day", "user", "item"]], start, target, chance, closes, delay)


def placebo(world: World, rng: np.random.Generator) -> World:
    """Each item's times, dealt out afresh among those who did it."""
    day = world.log.groupby("item")["day"].transform(lambda days: rng.permutation(days))
    return replace(world, log=world.log.assign(day=day))


def outings(world: World, rng: np.random.Generator) -> World:
    """Some pairs go out together. Each person logs it after a lag of their own."""
    count = len(world.ties)
    chance = world.symmetric((rng.random(count) < 0.08) * rng.uniform(0.05, 0.4, count))
    world = world.doing(world.friends_too(rng, chance))
    lag = rng.gamma(1.5, 12 / 1440, world.users)[world.log["user"]]
    log = world.log.assign(day=world.log["day"] + rng.exponential(lag))
    return replace(world, ties=world.ties.assign(together=chance), log=log)


def adverts(world: World, rng: np.random.Generator) -> World:
    """An item is advertised in one neighbourhood, a quarter of which responds within days."""
    shown = world.log.sample(world.users // 2, random_state=rng)
    first = shown["user"] // _NEIGHBOURHOOD * _NEIGHBOURHOOD
    rows = shown.assign(user=first).merge(pd.Series(range(_NEIGHBOURHOOD), name="nth"), how="cross")
    rows = rows.eval("user = user + nth").sample(frac=0.25, random_state=rng)
    rows = rows[rows["user"] < world.users]
    return world.doing(rows.assign(day=rows["day"] + rng.gamma(2, 1, len(rows))))


def _with_niches(world: World, rng: np.random.Generator) -> World:
    """Friends like some of the same items, and come to them when anyone might."""
    liked = world.friends_too(rng, world.symmetric(rng.exponential(0.015, len(world.ties))))
    usual = world.log.groupby("item")["day"].mean()[liked["item"]].to_numpy()
    return world.doing(liked.assign(day=usual + rng.normal(0, 30, len(liked))))


def early_birds(world: World, rng: np.random.Generator) -> World:
    """Some people are always weeks ahead of others."""
    world = _with_niches(world, rng)
    late = rng.uniform(-20, 20, world.users)[world.log["user"]]
    return replace(world, log=world.log.assign(day=world.log["day"] + late))


def busy_spells(world: World, rng: np.random.Generator) -> World:
    """People are active for a season, and friends in about the same one."""
    world, season = _with_niches(world, rng), pd.Series(rng.normal(size=world.users))
    for _ in range(2):
        of_friends = season[world.ties["source"]].groupby(world.ties["target"].to_numpy()).mean()
        season = season.add(2 * of_friends, fill_value=0)
    middle = world.log["day"].min() + 360 * season.rank(pct=True).to_numpy()[world.log["user"]]
    return replace(world, log=world.log.assign(day=rng.normal(middle, 45)))


def met_there(world: World, rng: np.random.Generator) -> World:
    """A third of the pairs became friends by doing an item within days of each other."""
    log = world.log.sort_values("day", ignore_index=True)
    before = log.groupby("item")[["user", "day"]].shift()
    near = log.assign(source=before["user"], target=log["user"])[log["day"] - before["day"] < 5]
    met = near.query("source != target").sample(len(world.ties) // 4, random_state=rng)
    met = met[["source", "target"]].astype(int).assign(probability=0.0, together=0.0)
    ties = pd.concat([world.ties, met, met.assign(source=met["target"], target=met["source"])])
    return replace(world, ties=ties.drop_duplicates(["source", "target"]))


CONFOUNDERS = {
    "outings": outings,
    "adverts": adverts,
    "early birds": early_birds,
    "busy spells": busy_spells,
    "met there": met_there,
}
