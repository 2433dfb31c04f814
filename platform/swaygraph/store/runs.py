"""The graph's record of runs, which every home shares."""

from operator import methodcaller

from swaygraph.runs.artifact import Run
from swaygraph.runs.record import RunRecord
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.lease import Lease

RESTORABLE = ("published", "superseded", "rolled-back")


def recorded_runs(connection: Connection) -> list[RunRecord]:
    """Newest first."""
    rows = connection.rows("runs/list")
    for row in rows:
        row["figures"] = {k: v for k, v in row["figures"].items() if isinstance(v, float)}
    return [RunRecord(**row) for row in rows]


def reserve_id(lease: Lease) -> int:
    """A run id that no other writer will get, even if this run is never published."""
    return int(lease.write(methodcaller("row", "runs/reserve"))["id"])


def record(run: Run, status: str, transaction: Transaction) -> None:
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
        figures=run.metrics | run.inputs,
    )
