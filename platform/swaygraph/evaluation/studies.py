"""The SIDL paper's side studies."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import pearsonr

from swaygraph.errors import InputError
from swaygraph.evaluation.comparison import compare_models
from swaygraph.evaluation.protocols.paper import PaperProtocol
from swaygraph.models.registry import Recipe
from swaygraph.models.sidl.config import SMALLEST_COMMUNITY
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Ints

SHARES = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0)


def visibility(snapshot: Snapshot, recipe: Recipe, folds: int | None) -> pd.DataFrame:
    """Accuracy when each action is shown to friends only with some chance (the paper's Fig. 9)."""
    tables = []
    for share in SHARES:
        protocol = PaperProtocol(snapshot, recipe.seed, visible=share)
        tables.append(compare_models(protocol, {recipe.name: recipe}, protocol.folds(folds)).table)
    table = pd.concat(tables, ignore_index=True).assign(visible=SHARES)
    return table[["visible", "accuracy", "accuracy_low", "accuracy_high"]]


def community_activity(snapshot: Snapshot) -> pd.DataFrame:
    """For each community, the mean share of people who did an item that a member did (Fig. 8).

    That is among its members, among them and the communities tied to it, and among those alone.
    """
    history = snapshot.history()
    community = snapshot.community_of(history)
    labels, member_of, size = np.unique(community, return_inverse=True, return_counts=True)

    def counts(rows: Ints, columns: Ints, width: int) -> csr_array:
        return csr_array((np.ones(len(rows)), (rows, columns)), (len(labels), width))

    done = counts(member_of[history.actions.user], history.actions.item, history.n_items)
    ends = np.stack([history.ties.source, history.ties.target])[:, history.live]
    one, other = member_of[ends[:, community[ends[0]] != community[ends[1]]]]
    linked = counts(np.append(one, other), np.append(other, one), len(labels)).sign()
    items, neighbours = done.sign().sum(axis=1), linked @ size
    inside, outside = done.sum(axis=1), ((linked @ done) * done.sign()).sum(axis=1)
    table = pd.DataFrame({"community": labels, "size": size, "items": items.astype(int)})
    table = table.assign(
        within=pd.Series(inside) / (items * size),
        with_neighbours=pd.Series(inside + outside) / (items * (size + neighbours)),
        neighbours=pd.Series(outside) / (items * neighbours),
    ).query("community >= 0 and items > 0")
    if table.empty:
        raise InputError("No community has done anything. Load ties and actions.")
    return table.sort_values("size", ascending=False, kind="stable", ignore_index=True)


def community_size(snapshot: Snapshot, recipe: Recipe, folds: int | None) -> pd.DataFrame:
    """Accuracy in each community that is large enough for a network of its own.

    `attrs` has Pearson's `correlation` of accuracy with size, and its `p_value`.
    """
    protocol = PaperProtocol(snapshot, recipe.seed)
    community = snapshot.communities().reindex(protocol.history.users.index).dropna().astype(int)
    size = community.value_counts().loc[lambda sizes: sizes >= SMALLEST_COMMUNITY]
    rows = compare_models(protocol, {"score": recipe}, protocol.folds(folds)).predictions
    right = ((rows["score"] > 0) == rows["label"]).groupby(rows["user"].map(community))
    table = right.agg(examples="size", accuracy="mean").join(size.rename("size"), how="inner")
    if len(table) < 3 or table["size"].nunique() < 2:
        raise InputError(
            f"This study needs three communities, not all of one size, with {SMALLEST_COMMUNITY} "
            f"active users or more. There are {len(table)}."
        )
    table = table.set_axis(table.index.astype(int)).reset_index(names="community")
    table = table.sort_values("size", ascending=False, kind="stable", ignore_index=True)
    table = table[["community", "size", "examples", "accuracy"]]
    correlation, p_value = pearsonr(table["size"], table["accuracy"])
    table.attrs = {"correlation": float(correlation), "p_value": float(p_value)}
    return table
