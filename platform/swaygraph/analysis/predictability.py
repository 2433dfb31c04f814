"""How well someone who sees only a person's friends could guess what that person did.

The guesser ranks all items by how many of the friends did them, at any time. It knows nothing of
the person, so a better guesser exists, and these figures are a floor.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from swaygraph.history import exposures
from swaygraph.history.history import History
from swaygraph.utils.arrays import Floats, Ints, take

GUESSES = 10


def predictability(history: History) -> pd.DataFrame:
    """A row per user with an action, the most surely predictable first."""
    ties, actions = take(history.ties, history.live), history.actions
    friends = _ones(ties.target, ties.source, history.n_users, history.n_users)
    done = _ones(actions.user, actions.item, history.n_users, history.n_items)
    items = len(np.unique(actions.item))
    blocks = exposures.user_blocks(history) or [slice(0, 0)]
    table = pd.concat([_judge(friends[users] @ done, done[users], items) for users in blocks])
    table.index = history.users.index.rename("user")
    table.insert(0, "friends", np.diff(friends.indptr))
    table = table[table["actions"] > 0].reset_index()
    return table.sort_values(["auc_low", "user"], ascending=[False, True], ignore_index=True)


def _ones(rows: Ints, columns: Ints, *shape: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=np.int32), (rows, columns)), shape)


def _judge(votes: sparse.csr_array, done: sparse.csr_array, items: int) -> pd.DataFrame:
    """`votes` is how many of each user's friends did each item."""
    from statsmodels.stats.proportion import proportion_confint

    users, actions = done.shape[0], np.diff(done.indptr)

    def by_votes(matrix: sparse.csr_array) -> pd.Series:
        cells = matrix.tocoo()
        return pd.DataFrame({"user": cells.row, "votes": cells.data}).value_counts()

    # Items with equal votes are one level, in which the guesser can only draw lots.
    right = votes.multiply(done).tocsr()
    levels = pd.DataFrame({"size": by_votes(votes), "right": by_votes(right)}).fillna(0)
    unvoted = pd.DataFrame(
        {"size": items - np.diff(votes.indptr), "right": actions - np.diff(right.indptr)},
        pd.MultiIndex.from_product([range(users), [0]], names=["user", "votes"]),
    )
    levels = pd.concat([levels, unvoted]).astype(float).sort_index(ascending=[True, False])
    user = levels.index.get_level_values("user").to_numpy(np.int64)
    above = levels.groupby("user").cumsum() - levels

    def total(values: pd.Series) -> Floats:
        return np.bincount(user, values, users).astype(float)

    wrong, wrong_above = (part["size"] - part["right"] for part in (levels, above))
    guesses = min(GUESSES, items)
    guessed = (guesses - above["size"]).clip(0, levels["size"]) / levels["size"].clip(lower=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        others = items - actions
        auc = 1 - total(levels["right"] * (wrong_above + wrong / 2)) / (actions * others)
        # The variance of an AUC is at most auc (1 - auc) over the smaller class's size.
        smaller = np.minimum(actions, others)
        return pd.DataFrame(
            {
                "actions": actions,
                "shared": np.diff(right.indptr) / actions,
                "hit_rate": total(levels["right"] * guessed) / guesses,
                "by_chance": actions / items,
                "auc": auc,
                "auc_low": proportion_confint(auc * smaller, smaller, 0.1, "wilson")[0],
            }
        )
