"""The second thing that a model may be able to do: tell done from not done, with no horizon."""

from abc import ABC, abstractmethod

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.snapshot import Snapshot
from swaygraph.utils.arrays import Bools, Floats


class Classifier(ABC):
    """What the paper protocol asks of a model. The log may have no times."""

    def prepare(self, snapshot: Snapshot) -> None:  # noqa: B027
        """Ask now for what the snapshot is slow to give, so that it is not timed as training."""

    @abstractmethod
    def fit_examples(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> None:
        """Learn from labelled pairs, or from the snapshot. Neither holds what will be asked."""

    @abstractmethod
    def classify(self, snapshot: Snapshot, pairs: Pairs) -> Floats:
        """A score for each pair, on any scale: the higher, the likelier that it was done."""

    def threshold(self, snapshot: Snapshot, pairs: Pairs, label: Bools) -> float:
        """The score above which to say "done": the one that gets most training examples right."""
        scores, level = np.unique(self.classify(snapshot, pairs), return_inverse=True)
        best = int(np.argmax(np.cumsum(np.bincount(level, np.where(label, -1, 1)))))
        return float(scores[best : best + 2].mean())
