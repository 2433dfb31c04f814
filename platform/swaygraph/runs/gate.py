"""The quality gate: reasons not to publish a run, so that yesterday's answers stay.

Each check allows a wide margin and, on top of it, for chance. It is there to stop a broken run,
not to choose between sound ones.
"""

from collections.abc import Iterator
from math import sqrt
from statistics import median

import numpy as np

from swaygraph.history.history import History
from swaygraph.runs.artifact import Run
from swaygraph.runs.input_stats import friend_share_since
from swaygraph.runs.record import RunRecord
from swaygraph.times import ALWAYS, DAY, NEVER, format_time

FEWEST_ADOPTERS = 50
# These see all that the baselines do. Sound models of influence alone often trail popularity.
_GENERAL_MODELS = ("sway",)
_AUC_MARGIN = 0.1
_STANDARD_ERRORS = 3.5
_QUIET_PERIODS = 10


def objections(
    run: Run, history: History, runs: list[RunRecord], stale_after: int, of_all: bool = False
) -> list[str]:
    """Why `run` should not be published, given the recorded `runs`, newest first.

    A run `of_all` the data is held to later runs too, since lost input may take the last action.
    """
    recent = _references(runs, NEVER if of_all else run.as_of)
    found = [*_behind_baselines(run), *_behind_recent_runs(run, recent)]
    if recent:
        found += [*_shrunken(run, recent[0]), *_shuffled(run, history, recent)]
        # Another try on the same data is no staler than the answers that it replaces.
        if run.as_of > recent[0].as_of:
            found += stale_input(history, stale_after)
    return found


def can_be_judged(run: Run) -> bool:
    return run.metrics.get("adopters", 0) >= FEWEST_ADOPTERS


def stale_input(history: History, stale_after: int) -> Iterator[str]:
    """Actions have stopped, or slowed to a trickle, by the standard of the weeks before."""
    ages = history.as_of - history.visits.time[history.visits.time > ALWAYS]
    silence = int(ages.min())
    lately = np.sort(ages[ages < silence + _QUIET_PERIODS * stale_after])
    latest, *before = np.bincount(lately // stale_after, minlength=_QUIET_PERIODS)[:_QUIET_PERIODS]
    if silence > max(stale_after, 2 * np.diff(lately).max(initial=0)):
        yield (
            f"The input is stale: its last action is of {format_time(history.as_of - silence)}, "
            f"{silence / DAY:.1f} days before this run."
        )
    elif min(before) >= 20 and latest < min(before) / 10:
        yield (
            f"The input has collapsed: {latest:,} actions in the last {stale_after / DAY:g} days, "
            f"where {median(before):,.0f} are usual."
        )


def _references(runs: list[RunRecord], until: int) -> list[RunRecord]:
    """The accepted runs up to a time. A forced run is a new normal, and ends the list."""
    found = []
    for other in runs:
        if other.status in ("published", "superseded") and other.as_of <= until:
            found.append(other)
            if other.objections:
                break
    return found


def _allowance(*adopters: float) -> float:
    """How far apart two AUCs may be. With few adopters and many others, each has variance 1/12n."""
    return _AUC_MARGIN + _STANDARD_ERRORS * sqrt(sum(1 / (12 * count) for count in adopters))


def _behind_baselines(run: Run) -> Iterator[str]:
    general = run.model in _GENERAL_MODELS
    # A model of influence alone has little to say of a pair with no active friend.
    prefix = "" if general or "exposed_auc" not in run.metrics else "exposed_"
    auc, adopters = prefix + "auc", run.metrics.get(prefix + "adopters", 0)
    scores = {name: figures[auc] for name, figures in run.baselines.items() if auc in figures}
    if not scores or adopters < FEWEST_ADOPTERS:
        return
    bar, which = (max, "the best") if general else (min, "every")
    if run.metrics[auc] < bar(scores.values()) - _allowance(adopters):
        others = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
        yield f"Its AUC of {run.metrics[auc]:.2f} is far below {which} baseline's ({others})."


def _behind_recent_runs(run: Run, recent: list[RunRecord]) -> Iterator[str]:
    # A graph that has lost its ties is another question, and so is a window long past.
    alike = [
        other.figures
        for other in recent
        if (other.model, other.horizon) == (run.model, run.horizon)
        and not other.has_earlier_figures
        and run.as_of - other.as_of <= run.horizon
        and bool(other.figures.get("ties")) == bool(run.inputs["ties"])
        and other.figures.get("adopters", 0) >= FEWEST_ADOPTERS
    ]
    if not (alike and can_be_judged(run)):
        return
    usual, adopters = (median(figures[name] for figures in alike) for name in ("auc", "adopters"))
    if run.metrics["auc"] < usual - _allowance(run.metrics["adopters"], adopters):
        yield f"Its AUC of {run.metrics['auc']:.2f} is far below recent runs' {usual:.2f}."


def _shrunken(run: Run, last: RunRecord) -> Iterator[str]:
    for name in ("active_users", "ties", "actions"):
        now, before = run.inputs[name], last.figures.get(name, 0)
        if before >= 20 and now < before / 2:
            yield (
                f"The input has collapsed: {now:,.0f} {name.replace('_', ' ')}, "
                f"where run {last.id} had {before:,.0f}."
            )


def _shuffled(run: Run, history: History, recent: list[RunRecord]) -> Iterator[str]:
    """One bad night hardly moves a month's AUC, so the new actions are also judged alone."""
    known = [other.figures for other in recent if other.figures.get("social_sample")]
    if not known:
        return
    usual, sample = (median(f[name] for f in known) for name in ("social_share", "social_sample"))
    for since in (recent[0].as_of, run.as_of - run.horizon):
        new = friend_share_since(history, since)
        if new.actions < 20 or new.social_share >= usual / 2:
            continue
        expected = new.by_chance + usual * (1 - new.by_chance)
        share = (expected + new.observed) / 2
        noise = sqrt(max(share * (1 - share), 0) * (1 / new.actions + 1 / sample))
        if expected - new.observed > _STANDARD_ERRORS * noise:
            yield (
                f"The input looks shuffled: {new.observed:.0%} of the actions since "
                f"{format_time(since)} follow a friend, where recent runs suggest {expected:.0%} "
                f"and chance gives {new.by_chance:.0%}."
            )
            return
