"""PATH's protocol: given the first half of a cascade, will a user join it by some time?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation import bootstrap
from swaygraph.evaluation.protocols.base import Fold, FoldScores
from swaygraph.evaluation.protocols.cascade_splits import CascadeProtocol
from swaygraph.history import exposures
from swaygraph.models.registry import Recipe
from swaygraph.snapshot import Snapshot
from swaygraph.times import DAY
from swaygraph.utils.arrays import Floats, Ints, groups

HORIZONS = {"fixed": "", "variable": "variable_", "actual": "actual_"}  # with their figures' prefix
_VARIABLE_QUANTILES = [0.1, 0.3, 0.5, 0.7, 0.9]
_ACTUAL_PER_CASCADE = 5
_MOST_JOINERS, _MOST_CASCADES = 50, 2000
_REFERENCES = 100


class HorizonProtocol(CascadeProtocol):
    """By default, joiners and bystanders are asked about with the same prefix and horizon.

    With `paper_sampling`, they are asked as the paper does, at times that give the answer away.
    """

    headline = "auc"

    def __init__(
        self, snapshot: Snapshot, horizon: int, seed: int = 0, paper_sampling: bool = False
    ) -> None:
        super().__init__(snapshot, horizon, seed)
        self.paper_sampling = paper_sampling
        self.split(np.random.default_rng(seed).permutation(np.flatnonzero(self.timeline.size > 1)))

    def folds(self, count: int | None = None) -> Iterator["HorizonFold"]:
        yield HorizonFold(self, self.testing)

    def validation(self) -> "HorizonFold":
        return HorizonFold(self, self.validating)

    def figures(self, rows: pd.DataFrame, score: Floats) -> dict[str, Floats]:
        figures: dict[str, Floats] = {}
        for kind, chosen in rows.groupby("horizon", sort=False).indices.items():
            some, prefix = rows.iloc[chosen], HORIZONS[kind]
            label, said = some["label"].to_numpy(), score[chosen] > 0.5
            figures |= bootstrap.ranking_figures(
                some, score[chosen], {f"{prefix}auc": bootstrap.auc}
            )
            figures[f"{prefix}f1"] = np.array(
                [2 * (said & label).sum() / (said.sum() + label.sum())]
            )
        return figures


class HorizonFold(Fold):
    """Each test prefix is moved in time to end at the present, so that any model can be asked.

    A score is the share of random bystanders whom the model puts lower, with the same prefix and
    horizon. Raw probabilities would mostly say how large a cascade is, which balancing cancels.
    """

    def __init__(self, protocol: HorizonProtocol, items: Ints) -> None:
        self._protocol, timeline = protocol, protocol.timeline
        self._training = protocol.events_of(protocol.training)
        self._rng = np.random.default_rng(protocol.seed)
        self._known = np.unique(timeline.user[self._training])
        items = items[:_MOST_CASCADES]
        cut_at = np.zeros(len(timeline.size), dtype=np.int64)
        cut_at[items] = timeline.time[timeline.start[items] + timeline.size[items] // 2 - 1]
        wait, testing = timeline.time - cut_at[timeline.item], protocol.events_of(items)
        moved = np.where(testing, timeline.history.as_of - 1 + wait, timeline.time)
        self._asked_of = protocol.replay(self._training | (testing & (wait <= 0)), moved)

        later = np.flatnonzero(testing & (wait > 0) & np.isin(timeline.user, self._known))
        # The variable horizons, and last the fixed one.
        quantiles = [*_VARIABLE_QUANTILES, 1]
        shared = later
        if len(later):
            shared = np.quantile(wait[later], quantiles, method="lower").astype(np.int64)
        cascades = [later[rows] for rows in groups(timeline.item[later])]
        parts = [
            part for events in cascades for part in self._questions(events, wait[events], shared)
        ]
        if not parts:
            raise InputError(
                "No test cascade has both later joiners and bystanders known from training."
            )
        asked = pd.concat(parts, keys=range(len(parts)), names=["question", None]).reset_index(0)
        self._asked = asked.reset_index(drop=True)
        rows, history = self._asked.dropna(subset="label"), timeline.history
        self.rows = pd.DataFrame(
            {
                "horizon": rows["horizon"].to_numpy(),
                "user": history.users.index[rows["user"]],
                "item": history.items.index[rows["item"]],
                "days": rows["length"].to_numpy() / DAY,
                "label": rows["label"].to_numpy(bool),
                "weight": 1.0,
            }
        )

    def answer(self, recipe: Recipe) -> FoldScores:
        model, seconds = self._protocol.fit(recipe, self._training)
        asked, forecaster = self._asked, model.forecaster(self._asked_of)
        pairs = exposures.of_pairs(
            forecaster.history, asked["user"].to_numpy(), asked["item"].to_numpy()
        )
        length, judged = asked["length"].to_numpy(), asked["label"].notna().to_numpy()
        if self._protocol.paper_sampling:
            return FoldScores(forecaster.probability(pairs, length)[judged], seconds)
        score, place = forecaster.score(pairs, length), np.empty(len(asked))
        for rows in groups(asked["question"].to_numpy()):
            references = np.sort(score[rows[~judged[rows]]])
            below = references.searchsorted(score[rows]) + references.searchsorted(
                score[rows], "right"
            )
            place[rows] = below / (2 * len(references))
        return FoldScores(place[judged], seconds)

    def _questions(self, events: Ints, waits: Ints, shared: Ints) -> Iterator[pd.DataFrame]:
        """For one cascade: joiners, as many bystanders, and the unlabelled references."""
        timeline, rng = self._protocol.timeline, self._rng
        item, variable, longest = timeline.item[events[0]], shared[:-1], shared[-1]
        bystanders = np.setdiff1d(
            self._known, timeline.user[timeline.start[item] : timeline.start[item + 1]]
        )
        if not len(bystanders):
            return

        def ask(
            kind: str, users: list[Ints], labels: list[bool | None], lengths: list[Ints]
        ) -> pd.DataFrame:
            sizes = list(map(len, users))
            length = np.concatenate(list(map(np.resize, lengths, sizes)))
            columns = {
                "user": np.concatenate(users),
                "label": np.array(labels).repeat(sizes),
                "length": length,
            }
            return pd.DataFrame(columns).assign(item=item, horizon=kind)

        if self._protocol.paper_sampling:
            joiners, others, at_once = (
                timeline.user[events],
                rng.choice(bystanders, len(events)),
                0 * waits,
            )
            users, lengths = (
                [joiners, joiners, others, others],
                [waits, at_once, at_once, 0 * waits + longest],
            )
            yield ask("actual", users, [True, False, False, False], lengths)
            return
        horizons = [
            ("fixed", longest, events),
            *(("variable", h, events[waits <= h]) for h in variable),
        ]
        for k in rng.permutation(len(events))[:_ACTUAL_PER_CASCADE]:
            horizons.append(("actual", waits[k], events[k : k + 1]))
        for kind, length, joined in horizons:
            if len(joined):
                joiners = timeline.user[rng.permutation(joined)[:_MOST_JOINERS]]
                users = [joiners, *(rng.choice(bystanders, n) for n in (len(joiners), _REFERENCES))]
                yield ask(kind, users, [True, False, None], [length] * 3)
