"""The default model beside standard recommenders and boosted trees, as the README shows it.

python -m benchmarks.forecasts [DATA_SET...]

It follows the forecast protocol of `evaluate`, at its three cutoffs. The public sets list only the
items that somebody did in the end, so each cutoff gets those that had been done by then.
"""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.sparse import csr_array
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score

from benchmarks.harness import data_set, louvain
from swaygraph.evaluation.protocols.forecast import ForecastFold, ForecastProtocol
from swaygraph.evaluation.top_ten import TopTen
from swaygraph.history.history import History
from swaygraph.history.sampling import sample_outcomes
from swaygraph.history.windows import latest_window
from swaygraph.models.registry import Recipe
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY
from swaygraph.utils.arrays import Floats, Ints
from swaygraph_loaders.frames import snapshot_of

DAYS = {"gowalla": 30, "foursquare-nyc": 30, "lastfm": 90, "douban-book": 90}
PENALTIES, FADES, POWERS = (100, 400, 1600), (1, 6, np.inf), (0, 0.25, 0.5, 1)
WINDOWS, RERANKED = 4, 200
Scorer = Callable[[Ints, Ints], Floats]


class Past:
    """What the rivals know at one time. A `fade` is in horizons."""

    def __init__(self, snapshot: Snapshot, horizon: int) -> None:
        self.history, self._horizon = snapshot.history(), horizon
        self._ease: dict[float, list[Floats]] = {}

    def did(self, fade: float) -> csr_array:
        history, (user, item, time) = self.history, self.history.actions
        weight = np.exp((time - history.as_of) / self._horizon / fade).astype(np.float32)
        return csr_array((weight, (user, item)), (history.n_users, history.n_items))

    def ease(self, penalty: float, fade: float, power: float) -> Floats:
        """Steck's EASE for all pairs, on a history that fades, times a power of the trend.

        Users with no actions get the trending items.
        """
        if penalty not in self._ease:
            self._ease[penalty] = self._solved(penalty)
        trend = self.did(1).sum(axis=0) + 0.1
        return np.asarray(self._ease[penalty][FADES.index(fade)] * trend**power + 1e-9 * trend)

    def _solved(self, penalty: float) -> list[Floats]:
        """By way of the smaller of the two Gram matrices."""
        did, histories = self.did(np.inf), list(map(self.did, FADES))
        by_user = did.shape[0] < did.shape[1]
        gram = (did @ did.T if by_user else did.T @ did).toarray()
        inverse = linalg.inv(gram + penalty * np.eye(len(gram), dtype=np.float32))
        if not by_user:
            return [rows @ (-inverse / inverse.diagonal()) for rows in histories]
        solved = (did.T @ inverse).T
        solved = solved / (1 - did.multiply(solved).sum(axis=0))
        return [(rows @ did.T).toarray() @ solved for rows in histories]

    def best(self, scores: Floats, users: Ints, count: int) -> tuple[Ints, Ints]:
        """Each user's best items among those not yet done, best first."""
        scores = np.where(self.did(np.inf)[users].toarray() > 0, -np.inf, scores[users])
        top = np.argpartition(-scores, count, axis=1)[:, :count]
        order = np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1)
        return users.repeat(count), np.take_along_axis(top, order, axis=1).ravel()

    def features(self, user: Ints, item: Ints, penalty: float) -> Floats:
        history, (source, target) = self.history, self.history.ties[:2]
        ties = csr_array((np.ones(len(source), "f"), (target, source)), (history.n_users,) * 2)
        columns = [ties.sum(axis=1)[user]]
        for did in map(self.did, (0.125, 1, 6, np.inf)):
            friends = (ties @ did).toarray()[user, item]
            columns += [did.sum(axis=1)[user], did.sum(axis=0)[item], friends]
        for fade in FADES:
            score = self.ease(penalty, fade, 0)[user, item]
            columns += [score, score / (self.did(fade).sum(axis=1)[user] + 1e-3)]
        return np.column_stack(columns)


def ndcg(judge: TopTen, user: Ints, item: Ints) -> float:
    return float(judge.figures(pd.DataFrame({"user": user, "item": item}))["ndcg@10"][0])


def rivals(fold: ForecastFold) -> dict[str, tuple[Scorer, tuple[Ints, Ints]]]:
    """For each, a scorer of any pairs, and its top tens. All are tuned before the cutoff."""
    now, later, windows = Past(fold.past, fold.horizon), fold.past.history(), []
    snapshot, users = fold.past, fold.top_ten.users
    for _ in range(WINDOWS):
        start, end = latest_window(snapshot.history(), fold.horizon)
        snapshot = snapshot.earlier(start)
        windows.append((Past(snapshot, fold.horizon), end - start))
    before, length = windows[0]
    judge = TopTen(before.history, later, length, 0)
    tried = {
        settings: ndcg(judge, *before.best(before.ease(*settings), judge.users, 10))
        for settings in product(PENALTIES, FADES, POWERS)
    }
    plain = max(((penalty, np.inf, 0) for penalty in PENALTIES), key=tried.__getitem__)
    chosen = max(tried, key=tried.__getitem__)

    def linear(scores: Floats) -> tuple[Scorer, tuple[Ints, Ints]]:
        return (lambda user, item: scores[user, item]), now.best(scores, users, 10)

    trees = _trees(windows, later, chosen)

    def by_trees(user: Ints, item: Ints) -> Floats:
        return np.asarray(trees.decision_function(now.features(user, item, chosen[0])))

    user, item = now.best(now.ease(*chosen), users, RERANKED)
    kept = np.lexsort((-by_trees(user, item), user)).reshape(-1, RERANKED)[:, :10].ravel()
    return {
        "EASE": linear(now.ease(*plain)),
        "EASE x trend": linear(now.ease(*chosen)),
        "boosted trees": (by_trees, (user[kept], item[kept])),
    }


def _trees(
    windows: list[tuple[Past, int]], later: History, ease: tuple[float, float, float]
) -> HistGradientBoostingClassifier:
    """Like `sway`, they learn from past windows, with many of the pairs that are to be reranked."""

    def examples(past: Past, length: int) -> tuple[Floats, ...]:
        def retrieve(users: Ints) -> tuple[Ints, Ints, Floats]:
            weight = np.tile(1 / (np.arange(RERANKED) + 15), len(users))
            return *past.best(past.ease(*ease), users, RERANKED), weight

        drawn = sample_outcomes(past.history, later, length, 25_000, retrieve=retrieve)
        features = past.features(drawn.pairs.user, drawn.pairs.item, ease[0])
        return features, drawn.label.astype(float), drawn.weight

    parts = zip(*(examples(*window) for window in windows), strict=True)
    trees = HistGradientBoostingClassifier(
        learning_rate=0.03,
        max_iter=250,
        max_leaf_nodes=15,
        min_samples_leaf=200,
        l2_regularization=50,
        max_features=0.5,
        early_stopping=False,
        random_state=0,
    )
    features, label, weight = map(np.concatenate, parts)
    return trees.fit(features, label, weight)


def compare(name: str) -> pd.DataFrame:
    tables, horizon, rows = data_set(name), DAYS.get(name, 30) * DAY, []
    whole = snapshot_of(**tables)
    for cutoff in ForecastProtocol(whole, horizon).cutoffs:
        past = whole.earlier(cutoff).history()
        done, known = past.items.index[np.unique(past.actions.item)], {}
        for table in tables.keys() & {"items", "actions"}:
            found = pd.read_csv(tables[table], dtype=str)
            known[table] = found[found["item"].isin(done)]
        fold = ForecastFold(snapshot_of(**tables | known, louvain=louvain), cutoff, horizon, 0)
        outcomes, answers = fold.outcomes, {}
        for model in ("popularity", "recommender", "sway"):
            answer = fold.answer(Recipe.of(model))
            answers[model] = answer.score, float(answer.figures["ndcg@10"][0])
        for rival, (score, lists) in rivals(fold).items():
            pairs = outcomes.pairs
            answers[rival] = score(pairs.user, pairs.item), ndcg(fold.top_ten, *lists)
        for model, (scores, gain) in answers.items():
            found = average_precision_score(outcomes.label, scores, sample_weight=outcomes.weight)
            rows.append({"model": model, "NDCG@10": gain, "average precision": found})
    return pd.DataFrame(rows).groupby("model", sort=False).mean()


if __name__ == "__main__":
    for name in sys.argv[1:] or DAYS:
        print(name, compare(name).round(4).to_string(), sep="\n", flush=True)
