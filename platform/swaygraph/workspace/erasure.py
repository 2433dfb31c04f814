"""Carrying out the erasures that the tombstones record. Every step can be repeated."""

import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.runs.artifact import Part, Run
from swaygraph.schema.layout import InGraph, InHome, InRun
from swaygraph.settings import Settings
from swaygraph.snapshot import RecordSource
from swaygraph.store import exclusions
from swaygraph.store.ingest.remove import delete_users
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import withdraw
from swaygraph.store.read.extract import GraphSource, node_numbers
from swaygraph.store.runs import record_status, recorded_runs
from swaygraph.store.tombstones import Tombstones, mark_erased
from swaygraph.utils import files
from swaygraph.workspace import inboxes, rejects
from swaygraph.workspace.discounts import discounted

_USER_COLUMNS = ["user", "source", "target"]


def carry_out(lease: Lease, settings: Settings, only_graph: bool = False) -> Counter[str]:
    """Take the erased out of a graph, its folder and the rest of the home. Counts what went."""
    tombstones = Tombstones(lease.connection, settings)
    graph_folder = settings.graph_folder(str(lease.connection.graph_id()))
    if not only_graph:
        tombstones.require_keys()
    extra = [] if only_graph else _unsearchable(settings)
    present = node_numbers(lease.connection, "users").index
    erased = present[tombstones.cover(present)]
    gone = Counter({"users": len(erased), "models": 0, "files": 0, "saved rows": 0})
    withdraw(lease, erased)  # now, so that no answer shows them while the files are cleared
    doomed = [graph_folder / name for name in InGraph.that_are("deleted")]
    post_scores = settings.home / InHome.POST_SCORES
    drafts = [*graph_folder.rglob(f"{files.PARTIAL}*"), *post_scores.glob(f"{files.PARTIAL}*")]
    for path in [*drafts, *doomed, *extra]:
        gone["files"] += _delete(path)
    # While their data is still there to tell what share of each run's input was theirs.
    _clear_runs(lease, tombstones, graph_folder / InGraph.RUNS, erased, gone)
    arms = graph_folder.glob(f"{InGraph.CAMPAIGNS}/*/*.parquet")
    for path in [*arms, *post_scores.glob("*.parquet")]:
        _clear_table(path, tombstones, gone)
    if lease.connection.schema.attached:
        exclusions.put(lease, "erased", pd.Series("privacy erase", erased))
    else:
        delete_users(lease, erased)
        listed = pd.Index(exclusions.entries(lease.connection)["user"])
        exclusions.drop(lease, listed[tombstones.cover(listed)])
    mark_erased(lease)
    return gone


def _unsearchable(settings: Settings) -> list[Path]:
    """What the home has kept of its input, which could hold anyone in any form."""
    home, watched = settings.home, inboxes.known(settings)
    return [
        *(path for path, untouched in rejects.remaining(home).items() if untouched),
        *(inbox / "rejected" for inbox in watched),
        *(inbox / "loaded" for inbox in watched if inbox.is_relative_to(home)),
        *(home / name for name in InHome.that_are("deleted")),
    ]


def _clear_runs(
    lease: Lease, tombstones: Tombstones, runs: Path, erased: pd.Index, gone: Counter[str]
) -> None:
    """Each run stays, for rollback and as the gate's reference, but knows nothing of them."""
    connection = lease.connection
    source = GraphSource(connection, exclusions.listed(connection).difference(erased))
    records = {(found.id, found.started_at): found for found in recorded_runs(connection)}
    for folder in sorted(runs.glob("*")):
        gone["files"] += _delete(folder / InRun.ARRAYS)
        try:
            run = Run.open(folder)
            run.items()  # so that damage shows here
            parts = [run.part(number) for number in range(run.parts)]
            if (folder / InRun.WEIGHTS).exists() and not _is_impersonal(folder / InRun.WEIGHTS):
                gone["models"] += _delete(folder / InRun.WEIGHTS)
        except (InputError, OSError, ValueError):
            gone["files"] += _delete(folder)
            continue
        named = _named([rows for part in parts for rows in part], tombstones)
        if len(named):
            run = replace(run, inputs=_discounted(run, source, erased, named))
            gone["saved rows"] += _rewrite(run, parts, named)
        if found := records.get((run.id, run.started_at)):
            record_status(lease, run, found.status)


def _is_impersonal(weights: Path) -> bool:
    """Single numbers describe nobody. Any array may have a row for a user, or for a tie."""
    try:
        with np.load(weights) as state:
            return not any(array.ndim for array in state.values())
    except (BadZipFile, EOFError, ValueError):
        return False


def _discounted(
    run: Run, source: RecordSource, erased: pd.Index, named: pd.Index
) -> dict[str, float]:
    """The run's input figures without those it `named`, or the gate would see a collapse."""
    try:
        sources = source.without(erased.difference(named)), source.without(erased)
    except InputError:
        return run.inputs
    return discounted(run, *sources)


def _rewrite(run: Run, parts: list[Part], users: pd.Index) -> int:
    """Rows and figures change in one step, so that nobody is discounted twice."""
    with files.atomically(run.folder) as draft:
        kept = (Part(*(_without(rows, users) for rows in part)) for part in parts)
        run.write(kept, run.items(), draft)
        for path in filter(Path.exists, (run.folder / InRun.RECIPE, run.folder / InRun.WEIGHTS)):
            shutil.copy(path, draft)
    return sum(int(_naming(rows, users).sum()) for part in parts for rows in part)


def _clear_table(path: Path, tombstones: Tombstones, gone: Counter[str]) -> None:
    try:
        rows = pd.read_parquet(path)
    except (OSError, ValueError):
        gone["files"] += _delete(path)
        return
    kept = _without(rows, _named([rows], tombstones))
    if len(kept) < len(rows):
        with files.atomically(path) as draft:
            kept.to_parquet(draft, index=False)
    gone["saved rows"] += len(rows) - len(kept)


def _named(tables: list[pd.DataFrame], tombstones: Tombstones) -> pd.Index:
    """The erased users in these tables. Each id is hashed once."""
    columns = (rows[name] for rows in tables for name in _USER_COLUMNS if name in rows)
    ids = pd.Index(list({user for ids in columns for user in ids.unique().tolist()}), dtype="str")
    return ids[tombstones.cover(ids)]


def _naming(rows: pd.DataFrame, users: pd.Index) -> pd.Series:
    return rows.filter(_USER_COLUMNS).isin(users).any(axis="columns")


def _without(rows: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    return rows[~_naming(rows, users)]


def _delete(path: Path) -> int:
    count = sum(inner.is_file() for inner in [path, *path.rglob("*")])
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    return count
