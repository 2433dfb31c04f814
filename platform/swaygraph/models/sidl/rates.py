"""How often each user acts, with an active friend and without: what a balanced sample hides."""

import numpy as np

from swaygraph.arrays import Floats
from swaygraph.history import History
from swaygraph.models.sidl.examples import Tally
from swaygraph.times import DAY
from swaygraph.trends import recent_activity

_PRIOR_ACTIONS = 2.0
_PRIOR_RECENT_ACTIONS = 0.5
_RECENT_HORIZONS = 2


def log_rates(history: History, tally: Tally) -> tuple[Floats, Floats]:
    """Log daily rates, [users, (unexposed, exposed)] shrunk toward the mean, and that mean."""
    exposed = tally.done + tally.not_done
    done = np.column_stack([np.diff(history.action_start) - tally.done, tally.done])
    chances = np.column_stack([history.n_items - exposed, exposed])
    mean = (done.sum(axis=0) + 0.1) / (chances.sum(axis=0) + 10)
    shrunk = (done + _PRIOR_ACTIONS) / (chances + _PRIOR_ACTIONS / mean)
    days = _span(history) / DAY
    return np.log(shrunk / days), np.log(mean / days)


def log_tempo(history: History, horizon: int) -> Floats:
    """The log of how many times more each user has done lately than their average would give."""
    scale, span = _RECENT_HORIZONS * horizon, _span(history)
    steady = np.diff(history.action_start) * -np.expm1(-span / scale) * scale / span
    recent = recent_activity(history, scale)[0]
    return np.asarray(np.log((recent + _PRIOR_RECENT_ACTIONS) / (steady + _PRIOR_RECENT_ACTIONS)))


def _span(history: History) -> int:
    return max(history.as_of - history.began, DAY)
