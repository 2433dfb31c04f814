"""What side information and derived ties are worth, beside purchases and friends alone.

python -m benchmarks.shop simulated | github

`sway` is fitted as of a cutoff, and scores every known user for every open item that they have not
done. All variants are judged on the same pairs, over the next 30 days.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.harness import data_set, scratch_graph
from swaygraph.models.registry import Recipe
from swaygraph.simulation import SHOP_SETTINGS, simulate_shop, simulate_town
from swaygraph.snapshot import Louvain
from swaygraph.store.connection import Connection
from swaygraph.store.read.louvain import louvain
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of

HORIZON = 30 * DAY
Variants = dict[str, dict[str, Any]]


def simulated() -> tuple[Variants, list[str]]:
    shop = simulate_shop(simulate_town(users=1000, actions_per_user=20))
    bare = {"actions": {"counts": ["purchased"], "undoes": ["refunded"], "ignore": ["viewed"]}}
    plain = {"items": shop["items"].drop(columns=["price", "capacity"]), "interactions": None}
    derived = {"settings": SHOP_SETTINGS | {"ties": {"derive": ["interactions"]}}, "friends": None}
    variants = {
        "purchases and friends": shop | plain | {"settings": bare},
        "everything": shop | {"settings": SHOP_SETTINGS},
        "ties from invitations": shop | derived,
    }
    return variants, ["2025-04-01"]


def github() -> tuple[Variants, list[str]]:
    counts = {"counts": ["Fork", "PullRequest"]}
    others = ["Star", "Push", "Issues", "IssueComment", "CommitComment"]
    variants = {
        name: {**data_set("github"), "settings": {"actions": counts | {meaning: others}}}
        for name, meaning in (("without signals", "ignore"), ("with signals", "signals"))
    }
    return variants, ["2013-08-01", "2013-09-01", "2013-10-01", "2013-11-01", "2013-12-01"]


def compare(variants: Variants, cutoff: str, find: Louvain) -> Iterator[dict[str, Any]]:
    """The first variant decides the pairs."""
    end = pd.Timestamp(cutoff) + pd.Timedelta(milliseconds=HORIZON)
    first = snapshot_of(**next(iter(variants.values())), as_of=end)
    later, past = first.history(), first.earlier(first.as_of - HORIZON).history()
    items = past.items.index[past.open_items(HORIZON)]
    pairs = pd.merge(past.users.index.to_frame(name="user"), items.to_frame(name="item"), "cross")
    pairs = pairs[~past.settled(*past.numbers(pairs))]
    label = later.adoption_time(*later.numbers(pairs)) < later.as_of
    for name, inputs in variants.items():
        snapshot = snapshot_of(**inputs, as_of=cutoff, louvain=find)
        model = Recipe.of("sway").fit(snapshot, HORIZON)
        chance = model.forecaster(snapshot).predict(pairs, HORIZON)
        yield {
            "variant": name,
            "adopters": label.sum(),
            "auc": roc_auc_score(label, chance),
            "average_precision": average_precision_score(label, chance),
            "predicted_over_observed": chance.sum() / label.sum(),
        }


if __name__ == "__main__":
    variants, cutoffs = {"simulated": simulated, "github": github}[sys.argv[1]]()
    with scratch_graph() as graph, Connection(graph._workspace.stand_in()) as connection:
        find = partial(louvain, connection)
        rows = [row | {"cutoff": c} for c in cutoffs for row in compare(variants, c, find)]
    table = pd.DataFrame(rows).set_index(["variant", "cutoff"]).sort_index()
    print(
        table.round(4).to_string(), table.groupby("variant").mean().round(4).to_string(), sep="\n"
    )
