"""The graph's file of scores of past runs, which outlasts them and names nobody."""

from typing import Any

from swaygraph.errors import InputError
from swaygraph.evaluation.track_record import score_run
from swaygraph.runs.record import RunRecord
from swaygraph.runs.retention import LATE_ACTIONS, stood
from swaygraph.schema.layout import InGraph
from swaygraph.snapshot import Snapshot
from swaygraph.store.runs import recorded_runs
from swaygraph.utils.files import atomically
from swaygraph.utils.manifests import read_manifest, write_manifest
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace

FORMAT = 1
Entry = dict[str, Any]


def read_track_record(workspace: Workspace) -> list[Entry]:
    """Latest first. Times are in milliseconds."""
    path = workspace.folder / InGraph.TRACK_RECORD
    try:
        return list(read_manifest(path, FORMAT)["runs"]) if path.exists() else []
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged. Delete it to begin a new track record.") from error


def update_track_record(workspace: Workspace, snapshot: Snapshot) -> None:
    """Score each kept run whose horizon has passed, afresh, since actions arrive late.

    The caller holds the lease, and the snapshot has passed the quality gate.
    """
    try:
        before = read_track_record(workspace)
    except InputError as error:
        log.warning("%s", error)
        return
    runs = stood(recorded_runs(workspace.connection))
    # A provisional score that can no longer be put right does not stay.
    entries = {
        entry["run"]: entry
        for entry in before
        if entry["state"] != "provisional" or entry["run"] in {run.id for run in runs}
    }
    for run in runs:
        # A refresh as of an earlier time knows less than the one that last scored it.
        if snapshot.as_of >= entries.get(run.id, {}).get("scored_as_of", run.as_of + run.horizon):
            try:
                entries[run.id] = _entry(workspace, run, snapshot)
            except (InputError, OSError, ValueError) as error:
                log.warning("Run %d is not scored for the track record. %s", run.id, error)
    after = sorted(entries.values(), key=lambda entry: -entry["as_of"])
    if after != before:
        with atomically(workspace.folder / InGraph.TRACK_RECORD) as draft:
            write_manifest(draft, FORMAT, {"runs": after})


def _entry(workspace: Workspace, record: RunRecord, snapshot: Snapshot) -> Entry:
    run, history = workspace.saved_run(record), snapshot.history()
    run.require_counting(workspace.connection.schema.interpretation.counts)
    end = run.as_of + run.horizon
    if snapshot.as_of < end + LATE_ACTIONS:
        state = "provisional"
    else:
        state = "final" if history.last_unbroken(run.horizon, end) == end else "outage"
    return {
        "run": run.id,
        "model": run.model,
        "started_at": run.started_at,
        "as_of": run.as_of,
        "horizon": run.horizon,
        "scored_as_of": snapshot.as_of,
        "state": state,
        **score_run(run, history, snapshot.everyone),
    }
