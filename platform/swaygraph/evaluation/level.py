"""The level of all forecasts together, held to the recent rate of first actions.

A backtest calibrates one model on one window, and the model that is published is another, looking
at another. After an outage, a burst or fast growth, the two can be far apart.
"""

import numpy as np

from swaygraph.history.history import History, described, has_attributes
from swaygraph.history.sampling import sample_outcomes
from swaygraph.models.base import Forecaster
from swaygraph.times import ALWAYS, DAY, NEVER, format_duration, format_time
from swaygraph.utils.arrays import Bools, Floats, Ints, take

_FEWEST_DATES = 4
_FURTHEST = 10  # horizons, in lengths of the log
_LONGEST_SILENCE = 90 * DAY
_MARGIN = 1.25
_SAMPLE = 50_000


def why_no_forecasts(history: History, horizon: int) -> str | None:
    """What keeps a history with dated actions from supporting a forecast, if anything."""
    volume = history.volume
    dates, span, last = len(volume.end), int(volume.length.sum()), int(volume.end[-1]) - 1
    if dates < _FEWEST_DATES:
        return (
            f"The actions fall on {dates} {'date' if dates == 1 else 'dates'}, and it takes "
            f"{_FEWEST_DATES} to tell how often people act. Load actions with their own times."
        )
    if horizon > _FURTHEST * span:
        return (
            f"The actions span {span / DAY:.2g} days, too few to see {format_duration(horizon)} "
            "ahead. Load more, or use a shorter --horizon."
        )
    if history.as_of - last > max(_LONGEST_SILENCE, 2 * horizon):
        return (
            f"The actions stop at {format_time(last)}, {(history.as_of - last) // DAY:,} days "
            "before this run. Load newer ones, or use an earlier --as-of."
        )
    return None


def hold_to_recent_rate(forecaster: Forecaster, horizon: int) -> float:
    """Scale the model's rates, if its forecasts' total is out of range. Returns the factor."""
    history = forecaster.history
    sample = sample_outcomes(history, history, horizon, _SAMPLE)
    able = forecaster.until_sold_out(sample.pairs.item, horizon)
    hazard = forecaster.rate(sample.pairs, able) * forecaster.open_days(sample.pairs, able)
    if shift := shift_to_recent_rate(history, horizon, hazard, sample.weight):
        forecaster.recalibrate(forecaster.model.calibration.shifted(shift))
    return float(np.exp(shift))


def shift_to_recent_rate(history: History, horizon: int, hazard: Floats, weight: Floats) -> float:
    """The logarithm of that factor, from the hazards of a weighted sample of all open pairs."""
    from scipy.optimize import brentq

    if not len(hazard) or history.began == NEVER or why_no_forecasts(history, horizon):
        return 0.0

    def total(shift: float) -> float:
        return float(weight @ -np.expm1(-hazard * np.exp(shift)))

    (least, most), found = expected_total(history, horizon), total(0)
    # Where people have done nearly all that there is, the rate cannot go on.
    least = min(least, total(60) / 2)
    if least / _MARGIN <= found <= most * _MARGIN:
        return 0.0
    # The further out it is, the less of the margin it keeps; so no small change makes it jump.
    if found > most:
        wanted = max((most * _MARGIN) ** 2 / found, most)
    else:
        wanted = min((least / _MARGIN) ** 2 / found, least)
    return float(brentq(lambda shift: total(shift) - wanted, -60, 60))


def expected_total(history: History, horizon: int) -> tuple[float, float]:
    """The least and the most that known users would do of known items, at an unchanged rate.

    Some of any horizon's actions are by newcomers or on new items. Their share is judged by how
    long the latest actions' users and items had been known. Only the most takes it that details
    are loaded before anyone does an item, that items which close are replaced, and that a recent
    fall will not last.
    """
    volume, actions = history.volume, history.actions
    user, item, time = take(actions, actions.time >= volume.lately)
    joined = np.full(history.n_users, NEVER)
    for rows in (actions, *history.side.tables()):
        np.minimum.at(joined, rows.user, rows.time)
    np.minimum.at(joined, history.ties.target, history.ties.since)

    def share_known(joined: Ints, by_details: Bools, weight: float, within: float) -> float:
        since = np.maximum(joined[user], np.where(by_details, ALWAYS, history.appeared)[item])
        known = np.clip((time - since) / within, 0, 1) * np.where(by_details[item], weight, 1)
        return float(known.mean())

    ahead = _open(history, history.as_of, history.as_of + horizon)
    supply = min(ahead / (_open(history, volume.lately, int(volume.end[-1])) + 1e-9), 1)
    # A short log cannot show that anything stays known, and in fashion, for a whole horizon.
    reach = min(horizon, max(np.median(time) - history.began, 1) / 2)
    least = share_known(joined, history.closes < NEVER, supply, horizon)
    joined = np.where(has_attributes(history.users), ALWAYS, joined)
    most = share_known(joined, described(history.items).to_numpy(), 1, reach)
    rate = volume.rate()
    return min(rate, volume.latest_rate()) * horizon * least, rate * horizon * max(
        most, 1 / len(time)
    )


def _open(history: History, start: int, end: int) -> float:
    """Of the items that close, the mean number that are open during a period."""
    overlap = np.minimum(history.closes, end) - np.maximum(history.opens, start)
    return float(overlap[history.closes < NEVER].clip(0).sum(dtype=float) / (end - start))
