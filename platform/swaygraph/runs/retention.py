"""Which runs the track record scores, and which it must keep until it can."""

from swaygraph.runs.record import RunRecord
from swaygraph.times import ALWAYS, DAY

LATE_ACTIONS = 7 * DAY  # how long after its horizon a run's score stays open to them


def stood(runs: list[RunRecord]) -> list[RunRecord]:
    """Of runs that come newest first, those whose forecasts were left to stand, earliest first.

    A run that was made again as of the same time gives way. An update mostly holds the forecasts
    of its refresh, which are of another window.
    """
    latest = {
        (run.as_of, run.horizon): run
        for run in reversed(runs)
        if run.status in ("published", "superseded")
        and not (run.withheld or run.figures.get("updated"))
    }
    return [latest[key] for key in sorted(latest)]


def awaited(runs: list[RunRecord]) -> set[int]:
    """One run for each horizon, end to end, from its publishing until its score is final.

    By default five runs are kept and a horizon is thirty nights, so no other would last that long.
    """
    shown = (run.as_of for run in runs if run.status in ("published", "publishing"))
    now = next(shown, ALWAYS)
    chosen: list[RunRecord] = []
    for run in stood(runs):
        follows = not chosen or run.as_of >= chosen[-1].as_of + chosen[-1].horizon
        if follows and run.as_of <= now < run.as_of + run.horizon + LATE_ACTIONS:
            chosen.append(run)
    return {run.id for run in chosen}
