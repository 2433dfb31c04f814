"""What anyone who relies on a run should be told. `refresh`, `status` and the report share it."""

from collections.abc import Iterator

from swaygraph import times
from swaygraph.history.history import History
from swaygraph.runs.artifact import Run
from swaygraph.runs.gate import can_be_judged
from swaygraph.runs.record import RunRecord

MAX_AGE = "36h"


def cautions(run: Run) -> Iterator[str]:
    for objection in run.objections:
        yield f"This run was forced past the quality gate. {objection}"
    if run.withheld:
        yield f"This run gives no forecasts. {run.withheld}"
    elif not can_be_judged(run):
        yield "Too little happened lately to test or calibrate the model well."
    yield from (doubt for doubt in run.doubts if doubt not in run.objections)
    if bots := int(run.inputs.get("bots", 0)):
        yield f"Accounts left out as implausibly active: {bots:,}. See `swaygraph exclude list`."
    if run.inputs.get("ties") == 0:
        yield "There are no ties, so this run gives forecasts only."


def imported_hours(history: History) -> Iterator[str]:
    for hour in history.bulk_hours:
        when = times.format_time(hour * times.HOUR)
        yield f"The actions in the hour from {when} look imported, and count as undated."


def lapses(runs: list[RunRecord], published: RunRecord | None, due: int) -> Iterator[str]:
    """Signs that a newer run should have been published. One that began before `due` is stale."""
    if published and published.started_at < due:
        yield f"The answers are stale: they are of {times.format_time(published.started_at)}."
    # An update or a refit keeps its refresh's start, so it does not hide a later refusal.
    latest = max(runs, key=lambda run: run.started_at, default=None)
    if latest and latest.status == "refused":
        yield " ".join([f"Run {latest.id} was refused.", *latest.objections])


def earlier_figures(runs: list[RunRecord]) -> Iterator[str]:
    if earlier := [str(run.id) for run in runs if run.has_earlier_figures]:
        yield (
            f"The figures of run {', '.join(earlier)} are an earlier version's: of pairs with an "
            "active friend only, if there were any, and calibrated on the window that they judge."
        )
