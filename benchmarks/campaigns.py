"""Whether a campaign's intervals hold the effects that were planted in it.

python -m benchmarks.campaigns [planted] [lift] [insurance]
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.harness import data_set
from swaygraph.campaigns.arms import Design
from swaygraph.campaigns.clusters import clustering
from swaygraph.campaigns.effects import Assignment, effects
from swaygraph.campaigns.exposure import Edges, likely_paths, near
from swaygraph.campaigns.lift import Arm, interval
from swaygraph.simulation import simulate_town
from swaygraph.utils.arrays import Bools, Floats, Ints, take

Row = dict[str, object]
EFFECTS = ["direct", "spillover", "spillover_inside", "spillover_outside", "total"]
CASES = ["influence", "no influence", "no effect"]
BRINGS = 0.4  # people whom one buyer brings along, on the graphs other than the town


class Setting(NamedTuple):
    """`rate` is the audience's with no invitation or friend. `accept` is of an invitation."""

    graph: str
    users: int
    audience: int
    holdout: float
    rate: float = 0.08
    accept: float = 0.1
    edges: str = "noisy"
    clusters: bool | None = None
    campaigns: int = 2_000


SETTINGS = [
    Setting("town", 1_500, 1_000, 0.2),
    Setting("town", 1_500, 1_000, 0.2, clusters=False),
    Setting("town", 1_500, 1_000, 0.2, edges="wrong"),
    Setting("town", 1_000, 300, 0.2),
    Setting("town", 12_000, 6_000, 0.1, campaigns=1_000),
    Setting("circles", 3_000, 2_000, 0.2),
    Setting("hubs", 3_000, 2_000, 0.2),
    Setting("hubs", 2_000, 500, 0.1, rate=0.03),
]


class World(NamedTuple):
    """The audience comes first. `believed` are the edges that the campaign is given."""

    truth: Edges
    believed: Edges
    own: Floats
    accept: Floats


def true_edges(graph: str, users: int, rng: np.random.Generator) -> Edges:
    seed = int(rng.integers(2**31))
    if graph == "town":
        town = simulate_town(users, actions_per_user=1, seed=seed)
        number = pd.Index(town.users["user"]).get_indexer
        source, target, probability = (column for _, column in town.truth.items())
        return Edges(number(source), number(target), probability.to_numpy())
    if graph == "circles":
        friends = nx.relaxed_caveman_graph(users // 6, 6, 0.2, seed)
    else:
        friends = nx.powerlaw_cluster_graph(users, 4, 0.3, seed)
    source, target = np.array([(a, b) for a, b in friends.to_directed().edges if a != b]).T
    strength = rng.lognormal(0, 0.8, len(source)) / np.sqrt(np.bincount(source)[source])
    return Edges(source, target, np.minimum(strength * BRINGS * users / strength.sum(), 0.9))


def world_of(setting: Setting, rng: np.random.Generator) -> World:
    source, target, probability = true_edges(setting.graph, setting.users, rng)
    # Friends are alike, both in coming unasked and in taking up an invitation.
    taste, degree = rng.normal(size=setting.users), np.bincount(target, minlength=setting.users)
    for _ in range(3):
        taste = (taste + np.bincount(target, taste[source], setting.users)) / (1 + degree)
    taste = (taste - taste.mean()) / taste.std()
    likeliest = np.argsort(-taste - rng.normal(size=setting.users))
    number, taste = np.argsort(likeliest), taste[likeliest]

    def chances(mean: float, spread: float) -> Floats:
        odds = np.exp(spread * taste)
        return np.minimum(odds * mean / odds[: setting.audience].mean(), 0.95)

    truth = Edges(number[source], number[target], probability)
    guess = np.minimum(probability * rng.lognormal(-0.25, 0.7, len(source)), 0.9)
    believed = truth._replace(
        probability=rng.permutation(guess) if setting.edges == "wrong" else guess
    )
    return World(truth, believed, chances(setting.rate, 0.7), chances(setting.accept, 0.3))


def cascade(live: Edges, unasked: Bools, accepted: Bools) -> tuple[Bools, Bools]:
    """Who comes, and who comes only because of their own invitation."""
    people = np.arange(len(unasked))
    # The lowest and the highest number of anyone whose invitation reaches a person; -1 is unasked.
    low = np.where(unasked, -1, np.where(accepted, people, len(people)))
    high = np.where(accepted, people, np.where(unasked, -1, -2))
    while (low[live.source] < low[live.target]).any() or (
        high[live.source] > high[live.target]
    ).any():
        np.minimum.at(low, live.target, low[live.source])
        np.maximum.at(high, live.target, high[live.source])
    return high > -2, (low == people) & (high == people)


class Luck(NamedTuple):
    """All that is left to chance but the draw: the ties that fire, and what people would do."""

    live: Edges
    unasked: Bools
    willing: Bools
    worth: Floats  # to the count of people, and to the revenue

    @classmethod
    def of(cls, world: World, rng: np.random.Generator) -> "Luck":
        live = take(world.truth, rng.random(len(world.truth.source)) < world.truth.probability)
        unasked, willing = (rng.random(len(p)) < p for p in (world.own, world.accept))
        tickets = rng.geometric(0.6, len(unasked))
        return cls(live, unasked, willing, np.column_stack([tickets > 0, 25.0 * tickets]))

    def accepted(self, invited: Bools) -> Bools:
        return self.willing & np.pad(invited, (0, len(self.willing) - len(invited)))


def one_campaign(luck: Luck, arms: pd.DataFrame, source: Ints, target: Ints) -> Floats:
    """By effect, case and unit: the truth, the estimate, and its bounds."""
    live, unasked, _, worth = luck
    inside, accepted = (
        np.arange(len(unasked)) < len(arms),
        luck.accepted(~arms["held_out"].to_numpy()),
    )
    anyway, nobody = cascade(live, unasked, accepted & False)
    outcomes, truths = [], []
    for came, direct, otherwise in (
        (*cascade(live, unasked, accepted), anyway),
        (unasked | accepted, accepted & ~unasked, unasked),
        (anyway, nobody, anyway),
    ):
        extra = came & ~otherwise
        brought = extra & ~direct
        outcomes.append(came[:, None] * worth)
        truths.append(
            np.stack([direct, brought, brought & inside, brought & ~inside, extra]) @ worth
        )
    seen = inside | (np.bincount(target, minlength=len(inside)) > 0)
    found = effects(
        Assignment(arms), source, (np.cumsum(seen) - 1)[target], np.hstack(outcomes)[seen]
    )
    estimates = np.stack([found[name] for name in EFFECTS], axis=1)
    return np.stack([np.hstack(truths), *estimates], axis=-1)


def lift_error(luck: Luck, invited: Bools) -> float:
    """Of `extra_adopters`, as an estimate of the total."""
    came, anyway = (
        cascade(luck.live, luck.unasked, luck.accepted(who))[0] for who in (invited, invited[:0])
    )
    own = came[: len(invited)]
    return float(
        (own[invited].mean() - own[~invited].mean()) * invited.sum() - (came & ~anyway).sum()
    )


def simulate(setting: Setting, worlds: int, seed: int) -> tuple[pd.DataFrame, Row]:
    """A row per campaign, effect, case and unit; and figures about the design."""
    rng, size = np.random.default_rng(seed), setting.audience
    users = pd.Index([f"{number:07}" for number in range(size)], dtype=object)
    rows, clustered, errors = [], [], []
    for _ in range(worlds):
        world = world_of(setting, rng)
        believed, held_out = near(size, world.believed), round(setting.holdout * size)
        cluster, _ = clustering(size, held_out, believed, setting.clusters)
        ties = take(world.truth, world.truth.source < size)
        pairs = list(map(np.append, ties[:2], likely_paths(size, believed)))
        clustered.append(cluster is not None)
        for _ in range(setting.campaigns // worlds):
            design = Design("test", "", setting.holdout, None, int(rng.integers(2**31)))
            luck = Luck.of(world, rng)
            rows.append(one_campaign(luck, design.draw(users, cluster), *pairs))
            errors.append(lift_error(luck, rng.permutation(size) >= held_out))  # drawn by person
    levels = [range(len(rows)), EFFECTS, CASES, ["people", "money"]]
    index = pd.MultiIndex.from_product(levels, names=["campaign", "effect", "case", "unit"])
    table = pd.DataFrame(np.reshape(rows, (-1, 4)), index, ["truth", "estimate", "low", "high"])
    return table, {"clustered": np.mean(clustered), "lift's bias": np.mean(errors)}


def coverage(rows: pd.DataFrame) -> pd.Series:
    covered = rows["truth"].between(rows["low"], rows["high"])
    return covered.groupby(["effect", "case", "unit"]).mean()


def planted(worlds: int = 10, seed: int = 0) -> Iterator[Row]:
    """The least and most coverage of the 30 intervals, and the total's bias beside the lift's."""
    for setting in SETTINGS:
        rows, design = simulate(setting, worlds, seed)
        people, covered = rows.xs("people", level="unit"), coverage(rows)
        direct, total, placebo = (
            people.xs(key, level=["effect", "case"])
            for key in [("direct", "influence"), ("total", "influence"), ("total", "no effect")]
        )
        error = total["estimate"] - total["truth"]
        # The same draw and luck with no effect has much the same noise, and is measured apart.
        paired = error - placebo["estimate"]
        yield (
            setting._asdict()
            | design
            | {
                "least covered": covered.min(),
                "most covered": covered.max(),
                "direct": direct["truth"].mean(),
                "its margin": (direct["high"] - direct["low"]).mean() / 2,
                "total": total["truth"].mean(),
                "margin": (total["high"] - total["low"]).mean() / 2,
                "bias": error.mean(),
                "error": error.sem(),
                "paired bias": paired.mean(),
                "paired error": paired.sem(),
                "placebo": placebo["estimate"].mean(),
            }
        )


def lift(count: int = 4_000) -> Iterator[Row]:
    """How often the 95% interval covers a planted lift, with a tenth held out."""
    rng = np.random.default_rng(0)
    for size, base in ((50, 0.02), (1_000, 0.005), (1_000, 0.1), (5_000, 0.03)):
        users = pd.Index(np.arange(size).astype(str)).sort_values()
        anyway = base * np.linspace(0, 2, size)
        draws = (Design(str(n), "", 0.1, None, 0).draw(users)["held_out"] for n in range(count))
        held = np.array(list(draws))
        row: Row = {"users": size, "rate": base}
        for rise in (0, 0.01, 0.05):
            came = rng.random(held.shape) < anyway + rise * ~held
            low, high = interval(*(Arm((came & a).sum(axis=1), a[0].sum()) for a in (~held, held)))
            row[f"lift {rise}"] = ((low <= rise) & (rise <= high)).mean()
        yield row


def insurance() -> Iterator[Row]:
    """Cai, de Janvry and Sadoulet's first round, whose friends are in it and in the second."""
    files = data_set("cai-insurance")
    households = pd.read_csv(files["users"]).dropna(subset="takeup_survey").query("delay == 0")
    arms = households[["user", "intensive"]].rename(columns={"intensive": "treated"})
    with tempfile.TemporaryDirectory() as folder:

        def run(*words: object) -> str:
            command = [sys.executable, "-m", "swaygraph_jobs", *map(str, words)]
            own = os.environ | {"SWAYGRAPH_HOME": "home", "NEO4J_URI": ""}
            return subprocess.check_output(command, cwd=folder, env=own, text=True)

        arms.to_csv(Path(folder, "arms.csv"), index=False)
        try:
            run("load", *(f"--{name}={path.absolute()}" for name, path in files.items()))
            said = run("campaign", "long", "--arms=arms.csv", "--item=insurance", "--format=json")
        finally:
            run("db", "stop")
    (row,) = json.loads(said)
    for effect in EFFECTS[:-1]:
        bounds = {"points": "", "low": "_low", "high": "_high"}
        yield {"effect": effect} | {
            k: 100 * row[f"{effect}_lift{end}"] for k, end in bounds.items()
        }


if __name__ == "__main__":
    for part in (planted, lift, insurance):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(pd.DataFrame(part()).round(3).to_string(index=False), flush=True)
