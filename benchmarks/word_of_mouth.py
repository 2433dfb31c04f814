"""What is put down to word of mouth, and the spread of seeds, where the truth is known.

python -m benchmarks.word_of_mouth towns | seeds | FOLDER...

A folder has a shop's users, items, friends and actions as CSV, and causes.csv: each purchase's
user, item and amount, with the friend who was its `cause`. Only `sway`'s attribution is fitted.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.confounders import CONFOUNDERS, town
from benchmarks.harness import louvain
from benchmarks.influence import estimated
from swaygraph.evaluation.shuffle import run_shuffle_test
from swaygraph.models.sway.attribution import TieEstimates
from swaygraph.scoring.word_of_mouth import WordOfMouth, word_of_mouth
from swaygraph.simulation import simulate_town
from swaygraph.snapshot import Snapshot
from swaygraph.spread.network import Network
from swaygraph.spread.reach import reach
from swaygraph.spread.selection import choose_seeds
from swaygraph.times import DAY
from swaygraph.utils.arrays import Floats
from swaygraph_loaders.frames import snapshot_of

Row = dict[str, Any]
SHOP = {"counts": ["purchased"], "undoes": ["refunded"], "signals": ["viewed", "saved"]}
TOWNS: dict[str, Row] = {
    "influence": {"influence": 1},
    "a third as much": {"influence": 1 / 3},
    "all five confounders": {"influence": 1, "confounders": CONFOUNDERS},
    "in 20 days": {"influence": 1, "delay": 20},
    "none, all five confounders": {"confounders": CONFOUNDERS},
}


def downstream(log: pd.DataFrame, worth: Floats, users: int) -> Floats:
    """For each user, the worth of all the actions that theirs led to, at any remove."""
    cause = dict(zip(zip(log["user"], log["item"], strict=True), log["cause"], strict=True))
    total = np.zeros(users)
    for friend, item, value in zip(log["cause"], log["item"], worth, strict=True):
        while friend >= 0:
            total[friend] += value
            friend = cause.get((friend, item), -1)
    return total


def published(snapshot: Snapshot, estimates: TieEstimates) -> WordOfMouth:
    credit = estimates.credit()
    placebo = run_shuffle_test(snapshot, shuffles=1, credit=credit)
    return word_of_mouth(credit, 30 * DAY, placebo.spurious_share)


def figures(snapshot: Snapshot, log: pd.DataFrame) -> Row:
    """`log` has each first action's user, item, time and cause, and may have more."""
    shares, users, _ = published(snapshot, estimated(snapshot))
    followed = log["cause"] >= 0
    row = {"true": followed.mean(), **shares.loc[0, ["share", "low", "high"]]}
    if "amount" in log:
        row["true revenue"] = np.average(followed, weights=log["amount"])
        row["revenue"] = shares.at[0, "revenue_share"]
    groups = log.assign(all="", month=log["time"].dt.strftime("%Y-%m"))
    for by, rows in shares.groupby("by"):
        true = followed.groupby(groups[by]).mean()[rows["group"]].to_numpy()
        row[f"covers {by}"] = ((rows["low"] <= true) & (true <= rows["high"])).mean()
    if followed.any():
        ids = users.index.astype(int)
        regular = log["user"].value_counts().reindex(ids).to_numpy() >= 10
        true = log["cause"].value_counts().reindex(ids, fill_value=0)
        row["brought, rank r"] = users["brought"].corr(
            true.set_axis(users.index)[regular], "spearman"
        )
    return row


def towns(count: int = 4) -> Iterator[Row]:
    for name, options in TOWNS.items():
        for seed in range(count):
            world = town(users=1_000, seed=seed, **options)
            log = world.log.assign(time=world.tables["actions"]["time"].array)
            log = log.sort_values("day").drop_duplicates(["user", "item"], ignore_index=True)
            log = log.assign(cause=log.get("cause", -1))
            yield {"world": name} | figures(snapshot_of(**world.tables, louvain=louvain), log)


def shops(folders: list[str]) -> Iterator[Row]:
    for folder in map(Path, folders):
        tables = {name: folder / f"{name}.csv" for name in ("users", "items", "friends", "actions")}
        log = pd.read_csv(folder / "causes.csv", parse_dates=["time"]).fillna({"cause": -1})
        log = log.merge(pd.read_csv(tables["items"])[["item", "category"]])
        snapshot = snapshot_of(**tables, settings={"actions": SHOP}, louvain=louvain)
        yield {"world": folder.name} | figures(snapshot, log)


def seeds(count: int = 40, first: int = 0) -> Iterator[Row]:
    """Seeds that are chosen on the estimates, and scored by the true probabilities."""
    for seed in range(first, first + count):
        influence = (1.0, 0.5)[seed % 2]
        found = simulate_town(users=600, influence=influence, seed=seed)
        snapshot = snapshot_of(**found.tables, louvain=louvain)
        history, estimates = snapshot.history(), estimated(snapshot)
        users = history.users.index
        ends = {"source": users[history.ties.source], "target": users[history.ties.target]}
        share, high = published(snapshot, estimates).shares.loc[0, ["share", "high"]]
        network = Network.among(users, estimates.edges().assign(**ends))
        chosen = choose_seeds(network, 50).seeds
        rows = reach(network.with_shared_error(high / share), chosen, runs=10_000)
        true = reach(Network.among(users, found.truth), chosen, runs=10_000)["spread"]
        for k in (1, 10, 50):
            spread, low, high = rows.loc[k - 1, ["spread", "low", "high"]]
            yield {
                "world": f"{k} seeds",
                "spread / true": spread / true[k - 1],
                "low / spread": low / spread,
                "high / spread": high / spread,
                "covers": low <= true[k - 1] <= high,
            }


if __name__ == "__main__":
    part = {"towns": towns, "seeds": seeds}.get(sys.argv[1])
    table = pd.DataFrame(part() if part else shops(sys.argv[1:]))
    print(table.groupby("world", sort=False).mean().round(4).to_string())
