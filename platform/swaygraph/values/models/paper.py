"""The paper's method: regress the threshold, then take one bounded-confidence step with it.

The regression's features include the ego's next score. So a forecast applies it to the ego's past
steps, whose outcome is known, and uses the mean of those thresholds.
"""

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.utils.arrays import Bools, Floats, Ints, cut, rank_within, run_starts, take
from swaygraph.utils.progress import log
from swaygraph.values.models import regressors
from swaygraph.values.models.base import Move, ValueModel, is_trainable
from swaygraph.values.models.confidence import THRESHOLDS, contact_pulls, pulls
from swaygraph.values.options import ValuesOptions
from swaygraph.values.panel import Steps

SPLIT = {"train": 0.7, "test": 0.2, "validation": 0.1}
_FEWEST_EGOS = 10
_PAIRS_PER_EGO = 10
_KERNEL_CELLS = 10_000_000


class TooFewEgos(InputError):
    pass


class ThresholdRegression(ValueModel):
    def __init__(self, name: str, steps: Steps, dimensions: int, options: ValuesOptions) -> None:
        self._options = options
        steps = take(steps, is_trainable(steps))
        egos = np.unique(steps.user)
        if len(egos) < _FEWEST_EGOS:
            raise TooFewEgos(
                f"The regressors need {_FEWEST_EGOS} people with a scored contact and a score in "
                f"the period after, and there are {len(egos)}."
            )
        user, features = self._pairs(steps)
        labels = best_thresholds(steps, options.mu)[np.searchsorted(egos, user)]

        # An ego's rows share one label, so egos are split, and not rows.
        rng = np.random.default_rng(options.seed)
        ends = (np.cumsum(list(SPLIT.values()))[:-1] * len(egos)).round().astype(int)
        train, test, validation = (
            rng.permutation(np.flatnonzero(np.isin(user, part)))
            for part in np.split(rng.permutation(egos), ends)
        )
        train = train[: options.sample]
        log.info("Tuning %s on %d rows", name, len(train))
        settings, error = regressors.tune_regressor(
            name, features[train], labels[train], user[train], options
        )
        self._regressor = regressors.fit(name, settings, features[train], labels[train])
        self._usual = labels[train].mean()

        def mse(rows: Ints) -> float:
            return float(np.mean((self._predict(features[rows]) - labels[rows]) ** 2))

        self.figures = {
            "sigma_cv_mse": error,
            "sigma_validation_mse": mse(validation),
            "sigma_test_mse": mse(test),
            "sigma_constant_mse": float(np.mean((self._usual - labels[test]) ** 2)),
            "settings": " ".join(
                f"{key}={value:.3g}" if isinstance(value, float) else f"{key}={value}"
                for key, value in settings.items()
            ),
        }

    def move(self, steps: Steps, wanted: Bools) -> Move:
        user, features = self._pairs(take(steps, is_trainable(steps) & ~wanted))
        by_ego = pd.Series(self._predict(features)).groupby(user).mean()
        threshold = by_ego.reindex(steps.user[wanted], fill_value=self._usual).to_numpy().clip(0)
        nearest = np.abs(threshold[:, None] - THRESHOLDS).argmin(axis=1)
        each = contact_pulls(steps.gaps[wanted], np.eye(len(THRESHOLDS))[nearest])
        return Move(np.zeros(len(threshold)), self._options.mu * each, threshold)

    def _pairs(self, steps: Steps) -> tuple[Ints, Floats]:
        """The ego and the four features of some pairs of a step and a contact, evenly spaced."""
        step, contact = np.nonzero(~np.isnan(steps.gaps))
        user = steps.user[step]
        turn = rank_within(user) * _PAIRS_PER_EGO // np.bincount(user)[user]
        kept = run_starts(user) | run_starts(turn)
        step, contact = step[kept], contact[kept]
        now, mu = steps.now[step], np.full(len(step), self._options.mu)
        friend, after = now + steps.gaps[step, contact], now + steps.change[step]
        return user[kept], np.column_stack([now, friend, after, mu])

    def _predict(self, features: Floats) -> Floats:
        blocks = cut(np.full(len(features), self._options.sample), _KERNEL_CELLS)
        return np.concatenate([[], *(self._regressor.predict(features[rows]) for rows in blocks)])


def best_thresholds(steps: Steps, mu: float) -> Floats:
    """The labels: each ego's least threshold that minimises the squared error of their steps."""
    misses = (steps.change[:, None] - mu * pulls(steps.gaps)) ** 2
    by_ego = np.add.reduceat(misses, np.flatnonzero(run_starts(steps.user)))
    return np.asarray(THRESHOLDS[by_ego.argmin(axis=1)])
