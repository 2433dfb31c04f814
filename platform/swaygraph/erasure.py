"""Carrying out the erasures that the tombstones record. Every step can be repeated."""

import shutil
from collections import Counter
from pathlib import Path

import pandas as pd

from swaygraph import files, rejects
from swaygraph.settings import Settings
from swaygraph.store import exclusions
from swaygraph.store.cleaning import remove_nodes
from swaygraph.store.extract import node_numbers
from swaygraph.store.lease import Lease
from swaygraph.store.publish import withdraw
from swaygraph.store.remove import delete_users
from swaygraph.store.tombstones import Tombstones


def carry_out(
    lease: Lease, tombstones: Tombstones, settings: Settings, graph_folder: Path
) -> Counter[str]:
    """Counts what is gone."""
    present = node_numbers(lease.connection, "users").index
    erased = present[tombstones.cover(present)]
    gone = Counter(users=len(erased), runs=remove_nodes(lease, "Run"))
    withdraw(lease, erased)
    if not lease.connection.schema.attached:
        delete_users(lease, erased)
        listed = pd.Index(exclusions.entries(lease.connection)["user"])
        exclusions.drop(lease, listed[tombstones.cover(listed)])
    for path in _doomed(settings, graph_folder):
        gone["files"] += _delete(path)
    for path in graph_folder.rglob("*.parquet"):
        gone["saved rows"] += _drop_rows(path, tombstones)
    lease.run("privacy/finished")
    return gone


def _doomed(settings: Settings, graph_folder: Path) -> list[Path]:
    """What could hold anyone, in a form that cannot be searched with certainty."""
    inbox = settings.inbox_folder
    return [
        *graph_folder.rglob(f"{files.PARTIAL}*"),
        *(graph_folder / name for name in ("runs", "staged", "set-aside", "values")),
        *(path for path, untouched in rejects.remaining(settings.home).items() if untouched),
        inbox / "rejected",
        *([inbox / "loaded"] if inbox.is_relative_to(settings.home) else []),
        settings.home / "last-night.json",  # its error may quote an id
    ]


def _delete(path: Path) -> int:
    count = sum(inner.is_file() for inner in [path, *path.rglob("*")])
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    return count


def _drop_rows(path: Path, tombstones: Tombstones) -> int:
    rows = pd.read_parquet(path)
    kept = tombstones.without(rows, ["user"])
    if len(kept) < len(rows):
        with files.atomically(path) as draft:
            kept.to_parquet(draft, index=False)
    return len(rows) - len(kept)
