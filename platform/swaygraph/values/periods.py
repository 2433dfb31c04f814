"""Cutting time into periods: by the calendar, or by the waves of a survey."""

from dataclasses import dataclass

import numpy as np

from swaygraph.errors import InputError
from swaygraph.times import ALWAYS, DAY, parse_duration
from swaygraph.utils.arrays import Ints

HALF_YEAR = "6m"
MOST_PERIODS = 1000
_LONGEST_PAUSE_IN_A_WAVE = 14 * DAY


@dataclass(frozen=True)
class Periods:
    """Period k holds the times from bounds[k] up to bounds[k + 1], and goes by the time starts[k].

    The last start is that of the period to come.
    """

    starts: Ints
    bounds: Ints

    @property
    def count(self) -> int:
        return len(self.bounds) - 1

    def number(self, times: Ints) -> Ints:
        return np.searchsorted(self.bounds, times, side="right") - 1

    def first(self, count: int) -> "Periods":
        return Periods(self.starts[: count + 1], self.bounds[: count + 1])


def for_posts(times: Ints, length: str, now: int) -> Periods:
    if length == "waves":
        raise InputError("Posts come in no waves. Give a period like 6m, 4w or 30d.")
    periods = calendar(times, HALF_YEAR if length == "auto" else length)
    # A period that has only begun would leave most people without a score, and so a forecast.
    under_way = periods.bounds[-2] <= now < periods.bounds[-1]
    return periods.first(periods.count - 1) if under_way else periods


def for_scores(users: Ints, times: Ints, length: str, now: int) -> Periods:
    """With "auto", waves if the scores come in waves, and otherwise half-years."""
    if length not in ("auto", "waves"):
        return for_posts(times, length, now)
    firsts, lasts = _bursts(times)
    if length == "auto" and not _are_waves(users, times, firsts, lasts):
        return for_posts(times, length, now)
    firsts, lasts = _with_stragglers(times, firsts, lasts)
    if length == "auto":
        halves = calendar(times, HALF_YEAR)
        if all(np.array_equal(halves.number(end), range(halves.count)) for end in (firsts, lasts)):
            return halves
    _require_few(len(firsts))
    # A wave takes the interactions that led up to it, so none comes from the time that it predicts.
    ends = (lasts // DAY + 1) * DAY
    ends[:-1] = np.minimum(ends[:-1], firsts[1:])
    spacing = int(np.median(np.diff(firsts))) if len(firsts) > 1 else DAY
    return Periods(np.append(firsts, firsts[-1] + spacing), np.append(ALWAYS, ends))


def calendar(times: Ints, length: str) -> Periods:
    """Equal periods that cover the times, counted from 1970: months ("6m"), weeks or days."""
    if length.endswith("m"):
        unit, size = "datetime64[M]", int(length[:-1])
    else:
        unit, size = "datetime64[D]", parse_duration(length) // DAY
    span = np.array([times.min(), times.max()], "datetime64[ms]")
    first, last = span.astype(unit).astype(np.int64) // size
    _require_few(last - first + 1)
    bounds = (np.arange(first, last + 2) * size).astype(unit).astype("datetime64[ms]")
    return Periods(bounds.astype(np.int64), bounds.astype(np.int64))


def _bursts(times: Ints) -> tuple[Ints, Ints]:
    """The first and last time of each run of scores with no long pause in it."""
    distinct = np.unique(times)
    pauses = np.diff(distinct)
    long = pauses >= min(pauses.max(initial=0) / 2, _LONGEST_PAUSE_IN_A_WAVE)
    return distinct[np.append(True, long)], distinct[np.append(long, True)]


def _are_waves(users: Ints, times: Ints, firsts: Ints, lasts: Ints) -> bool:
    """Waves take less time than the pauses between them, and reach a good part of the people."""
    if len(firsts) > MOST_PERIODS or 2 * (lasts - firsts).sum() > lasts[-1] - firsts[0]:
        return False
    burst = np.searchsorted(lasts, times)
    reached = np.bincount(np.unique(users * len(firsts) + burst) % len(firsts))
    return bool(np.median(reached[burst]) >= 0.2 * len(np.unique(users)))


def _with_stragglers(times: Ints, firsts: Ints, lasts: Ints) -> tuple[Ints, Ints]:
    """A few late answers belong to the wave before them."""
    opens = np.zeros(len(firsts), dtype=bool)
    wave = 0
    for burst, size in enumerate(np.bincount(np.searchsorted(lasts, times))):
        if 10 * size > wave:
            opens[burst], wave = True, size
    return firsts[opens], lasts[np.append(opens[1:], True)]


def _require_few(count: int) -> None:
    if count > MOST_PERIODS:
        raise InputError(
            f"That makes {count:,} periods, and the most is {MOST_PERIODS:,}. "
            "Set a longer period, or look for a wrong date."
        )
