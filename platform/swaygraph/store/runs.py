"""The graph's record of runs, which every home shares."""

from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from swaygraph.runs.record import RunRecord
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.lease import Lease

if TYPE_CHECKING:  # it imports pandas, which `query` does without
    from swaygraph.runs.artifact import Run

RESTORABLE = ("published", "superseded", "rolled-back")


def recorded_runs(connection: Connection) -> list[RunRecord]:
    """Newest first."""
    rows = connection.rows("runs/list")
    for row in rows:
        row["figures"] = {k: v for k, v in row["figures"].items() if isinstance(v, float)}
    return [RunRecord(**row) for row in rows]


def published_among(runs: list[RunRecord], even_partly: bool = False) -> RunRecord | None:
    """The run that the graph shows. `even_partly` counts one whose publish was interrupted."""
    statuses = ("published", "publishing") if even_partly else ("published",)
    return next((run for run in runs if run.status in statuses), None)


def forget_runs(lease: Lease, ids: list[int]) -> None:
    lease.run("runs/forget", ids=ids)


def record_status(lease: Lease, run: "Run", status: str) -> None:
    lease.write(partial(record, run, status))


def reserve_id(lease: Lease) -> int:
    """A run id that no other writer will get, even if this run is never published."""
    return int(lease.write(methodcaller("row", "runs/reserve"))["id"])


def record(run: "Run", status: str, transaction: Transaction) -> None:
    transaction.run(
        "runs/record",
        id=run.id,
        status=status,
        model=run.model,
        asOf=run.as_of,
        horizon=run.horizon,
        startedAt=run.started_at,
        objections=run.objections or None,
        withheld=run.withheld,
        verdict=run.verdict,
        figures=run.metrics | run.inputs | run.placebo,
    )
