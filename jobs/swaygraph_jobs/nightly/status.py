"""Whether the published answers are fresh, and what has happened lately."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.runs.cautions import MAX_AGE, earlier_figures, lapses
from swaygraph.runs.record import RunRecord
from swaygraph.runs.retention import awaited
from swaygraph.store.lease import current_writer
from swaygraph.store.read.consistency import last_load
from swaygraph.store.runs import published_among, recorded_runs
from swaygraph.store.tombstones import is_erasing
from swaygraph.workspace import inboxes
from swaygraph.workspace.track_record import Entry, read_track_record
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.nightly.inbox import Inbox
from swaygraph_jobs.nightly.journal import last_night


@dataclass(frozen=True, eq=False)
class Status:
    """The ages are of the published run's start, and of the moment that it is as of."""

    problems: list[str]
    published: int | None
    age_hours: float | None
    data_age_hours: float | None
    writer: str | None
    runs: pd.DataFrame
    verdict: str | None  # on whether the published run found influence
    track_record: pd.DataFrame
    notes: list[str]

    @property
    def healthy(self) -> bool:
        return not self.problems


def status(workspace: Workspace, max_age: times.Duration = MAX_AGE) -> Status:
    """The kept runs, newest first, and whatever needs attention. It never waits for the lease."""
    limit, now = times.parse_duration(max_age), times.now()
    runs, writer = recorded_runs(workspace.connection), current_writer(workspace.connection)
    published = published_among(runs)
    problems = [
        *_run_problems(runs, published, now - limit),
        *([] if writer else _interruptions(workspace, runs)),
        *_input_problems(workspace),
    ]
    try:
        scored = read_track_record(workspace)
    except InputError as error:
        scored, problems = [], [*problems, str(error)]
    return Status(
        problems,
        published.id if published else None,
        round((now - published.started_at) / times.HOUR, 2) if published else None,
        round((now - published.as_of) / times.HOUR, 2) if published else None,
        writer,
        pd.DataFrame(map(_row, runs)),
        published.verdict if published else None,
        pd.DataFrame(map(_scored_row, scored)),
        list(_notes(runs, workspace.settings.track_record)),
    )


def _notes(runs: list[RunRecord], tracking: bool) -> Iterator[str]:
    yield from earlier_figures(runs)
    waiting = awaited(runs) if tracking else set()
    for run in (run for run in runs if run.id in waiting):
        due = times.format_time(run.as_of + run.horizon)
        yield f"Run {run.id} is kept for the track record. Its horizon ends at {due}."


def _run_problems(runs: list[RunRecord], published: RunRecord | None, due: int) -> Iterator[str]:
    if published is None:
        yield "Nothing is published."
    yield from lapses(runs, published, due)
    if published and published.withheld:
        yield f"Run {published.id} gives no forecasts. {published.withheld}"


def _interruptions(workspace: Workspace, runs: list[RunRecord]) -> Iterator[str]:
    if any(run.status == "publishing" for run in runs):
        yield "A publish was interrupted, so old and new answers are mixed until the next refresh."
    if workspace.staging.pending() or last_load(workspace.connection).loading:
        yield "A load was interrupted."
    if is_erasing(workspace.connection):
        yield "An erasure was interrupted. Run it again."


def _input_problems(workspace: Workspace) -> Iterator[str]:
    for folder in workspace.staging.set_aside():
        yield f"A load could not be finished. See {folder}, and then delete it."
    for inbox in map(Inbox, inboxes.known(workspace.settings)):
        if count := inbox.count_rejected():
            advice = "Fix them, and then delete them there."
            yield f"Files set aside in {inbox.rejected}: {count}. {advice}"
    night = last_night(workspace.settings.home)
    if night and night.error:
        yield f"The scheduled run of {times.format_time(night.started_at)} failed: {night.error}"


def _row(run: RunRecord) -> dict[str, object]:
    return {
        "run": run.id,
        "status": run.status,
        "model": run.model,
        "started_at": times.to_datetime(run.started_at),
        "as_of": times.to_datetime(run.as_of),
        "horizon": times.format_duration(run.horizon),
        **dict(sorted(run.figures.items())),
        "objections": run.objections,
    }


def _scored_row(entry: Entry) -> Entry:
    moments = ("started_at", "as_of", "scored_as_of")
    row = entry | {name: times.to_datetime(entry[name]) for name in moments}
    return row | {"horizon": times.format_duration(entry["horizon"])}
