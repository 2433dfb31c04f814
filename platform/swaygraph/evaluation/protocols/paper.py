"""The SIDL paper's protocol: balanced examples in ten folds, which ignore time."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation import bootstrap
from swaygraph.evaluation.protocols.base import EvaluationProtocol, Fold, FoldScores, named_pairs
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import Actions, History, pair_codes
from swaygraph.models.classifier import Classifier
from swaygraph.models.registry import Recipe, model_class
from swaygraph.models.sidl.examples import balanced_examples
from swaygraph.snapshot import Excerpt, Snapshot
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Bools, Floats, find, rank_within, take, uniform

FOLDS = 10
FEWEST_ACTIONS = 10
_FOLD_DRAW, _VISIBILITY_DRAW = 1, 2


class PaperProtocol(EvaluationProtocol):
    """`visible` is the chance that a friend's action is shown among a pair's inputs."""

    headline = "accuracy"

    def __init__(self, snapshot: Snapshot, seed: int = 0, visible: float = 1.0) -> None:
        self.snapshot = snapshot
        whole = snapshot.history()
        active = np.diff(whole.action_start) >= FEWEST_ACTIONS
        self.history = history = whole.only(active, np.ones(whole.n_items, dtype=bool))
        examples, _ = balanced_examples(history, seed, equal_times=True)
        if len(examples) < 2 * FOLDS:
            raise InputError(
                f"The paper protocol needs users who have {FEWEST_ACTIONS} actions or more, and "
                f"friends among them whose items they did and did not do. {active.sum():,} users "
                f"have that many, and they give {len(examples)} examples; it takes {2 * FOLDS}."
            )
        self.label = np.asarray(examples.adopted < NEVER)
        keys = history.user_keys[examples.user], history.item_keys[examples.item]
        # Dealing each label's examples out in turn, user by user, balances every user's folds.
        order = np.lexsort((uniform(*keys, seed, _FOLD_DRAW), examples.user, self.label))
        self.fold_of = np.empty(len(examples), dtype=np.int64)
        self.fold_of[order] = rank_within(self.label[order]) % FOLDS

        friend = history.user_keys[history.ties.source[examples.tie]]
        shown = uniform(friend, keys[1][examples.pair], seed, _VISIBILITY_DRAW) < visible
        self.examples = replace(examples, adopted=np.full(len(examples), NEVER))
        self.examples = self.examples.keep_exposures(shown)

    def folds(self, count: int | None = None) -> Iterator["PaperFold"]:
        if count is not None and not 1 <= count <= FOLDS:
            raise InputError(f"The paper protocol has {FOLDS} folds. Ask for 1 to {FOLDS}.")
        for number in range(count or FOLDS):
            yield PaperFold(self, self.fold_of == number, self.fold_of != number)

    def validation(self) -> "PaperFold":
        return PaperFold(self, self.fold_of == 1, self.fold_of > 1)

    @classmethod
    def check(cls, recipe: Recipe) -> None:
        if not issubclass(model_class(recipe.name), Classifier):
            raise InputError(
                f"{recipe.name} forecasts from what came before a moment, and the paper protocol's "
                "folds ignore time. Use --protocol forecast."
            )

    def figures(self, rows: pd.DataFrame, score: Floats) -> dict[str, Floats]:
        label = rows["label"].to_numpy()
        right = (score > 0) == label
        return {
            "accuracy": bootstrap.mean(rows, right),
            "tpr": right[label].mean(keepdims=True),
            "tnr": right[~label].mean(keepdims=True),
            **bootstrap.ranking_figures(rows, score, {"auc": bootstrap.auc}),
        }


class PaperFold(Fold):
    """Scores are measured from the model's threshold: above 0 means "done".

    The held-out actions are gone from all that a model learns from: the history, and the inputs of
    the training examples too.
    """

    def __init__(self, protocol: PaperProtocol, asked: Bools, in_training: Bools) -> None:
        history, examples = protocol.history, protocol.examples
        held_out = np.sort(pair_codes(examples.user, examples.item)[~in_training])

        def public(rows: Actions) -> Bools:
            return find(held_out, pair_codes(rows.user, rows.item)) < 0

        censored: History = replace(
            history,
            actions=take(history.actions, public(history.actions)),
            visits=take(history.visits, public(history.visits)),
            declines=take(history.declines, public(history.declines)),
        )
        self.known = Excerpt(censored, protocol.snapshot.communities)
        train = examples.take(in_training)
        inputs = Actions(history.ties.source[train.tie], train.item[train.pair], train.time)
        shown = train.keep_exposures(public(inputs))
        # An example that this leaves with no active friend is of a kind that is never asked.
        kept = (shown.count > 0) | (train.count == 0)
        self.train: Pairs = shown.take(kept)
        self.train_label = protocol.label[in_training][kept]
        self.test = examples.take(asked)
        self.rows = named_pairs(history, self.test).assign(label=protocol.label[asked], weight=1.0)

    def answer(self, recipe: Recipe) -> FoldScores:
        model = recipe.build()
        assert isinstance(model, Classifier)
        model.prepare(self.known)
        started = time.perf_counter()
        model.fit_examples(self.known, self.train, self.train_label)
        threshold = model.threshold(self.known, self.train, self.train_label)
        seconds = time.perf_counter() - started
        return FoldScores(model.classify(self.known, self.test) - threshold, seconds)
