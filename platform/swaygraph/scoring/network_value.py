"""What others are expected to spend because of each user, at any remove.

The first remove comes from the user's ties. The further ones come from what followed when those
friends were brought along before. That runs forward in time, so it has no cycles to sum over, and
it counts nobody twice however dense the graph is.
"""

import numpy as np

from swaygraph.history.history import History
from swaygraph.models.credit import Credit
from swaygraph.times import DAY
from swaygraph.utils.arrays import Array, Floats, Ints, sort_order
from swaygraph.utils.jit import kernel

_MEMORY = 120 * DAY  # of how active a user is
_PRIOR_ACTIONS = 3  # what is usual counts for so many of a user's own


def network_values(credit: Credit, worth: Floats, horizon: int) -> Floats:
    """For each user, over one horizon. `worth` is that of each past action."""
    history = credit.history
    source, target = history.ties[:2]
    follows = _follows_per_action(credit)
    by_source = np.bincount(source, follows, history.n_users).astype(float)
    value = _value_when_brought(credit, worth, by_source)
    per_action = np.bincount(source, follows * value[target], history.n_users)
    return np.asarray(per_action * _actions_within(history, horizon))


def _follows_per_action(credit: Credit) -> Floats:
    """A tie's probability, less the times that its target came first or the item closed."""
    history = credit.history
    (user, _, time), (source, _, since, until) = history.actions, history.ties
    done = np.bincount(user, time >= history.began, history.n_users)
    start = history.as_of - history.span
    lasted = (until.clip(start, history.as_of) - since.clip(start)) / history.span
    at_most = done * np.bincount(source, credit.probability * lasted, history.n_users)
    expected = np.bincount(user, credit.expected, history.n_users)
    prior = _PRIOR_ACTIONS * np.bincount(source, credit.probability, history.n_users)
    in_time = _ratio(expected + prior * _ratio(expected.sum(), at_most.sum()), at_most + prior)
    return np.asarray(credit.probability * history.live * in_time.clip(max=1)[source])


def _value_when_brought(credit: Credit, worth: Floats, follows: Floats) -> Floats:
    """For each user, the worth of an action that a friend brings on, with all that comes of it."""
    history = credit.history
    user, _, time = history.actions
    rows = sort_order(time[credit.action])[::-1]
    onward = _onward(credit.leader[rows], credit.action[rows], credit.chance[rows], worth)
    followed = np.bincount(credit.action, credit.chance, len(user))

    def total(values: Array | None) -> Floats:
        return np.bincount(user, values, history.n_users).astype(float)

    spends = (total(worth) + _PRIOR_ACTIONS * worth.mean()) / (total(None) + _PRIOR_ACTIONS)
    usual = spends + follows * _ratio(followed @ onward, followed @ follows[user])
    seen = total(followed * (worth + onward))
    return np.asarray((seen + _PRIOR_ACTIONS * usual) / (total(followed) + _PRIOR_ACTIONS))


def _actions_within(history: History, horizon: int) -> Floats:
    """At each user's recent rate, drawn toward everyone's by one action."""
    user, _, time = history.actions
    dated = time >= history.began
    weight = np.exp((time[dated] - history.as_of) / _MEMORY)
    recent = np.bincount(user[dated], weight, history.n_users)
    period = -_MEMORY * np.expm1(-history.span / _MEMORY)
    return np.asarray((recent + 1) * recent.mean() / (recent.mean() + 1) * horizon / period)


def _ratio(some: Floats | float, whole: Floats | float) -> Floats:
    return np.asarray(some / np.maximum(whole, 1e-300))


@kernel
def _onward(leader: Ints, action: Ints, chance: Floats, worth: Floats) -> Floats:
    """For each action, the worth of all that is put down to it. The rows come latest first."""
    onward = np.zeros(len(worth))
    for row in range(len(leader)):
        onward[leader[row]] += chance[row] * (worth[action[row]] + onward[action[row]])
    return onward
