"""The load job."""

from collections.abc import Mapping
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.tables import NODE_TABLES, TABLES, Tables, ids_in
from swaygraph.server.private import make_home
from swaygraph.store.connection import Row
from swaygraph.store.ingest.diff import Difference, Mode, all_new, diff_tables
from swaygraph.store.tombstones import Tombstones
from swaygraph.utils.progress import log
from swaygraph.workspace import bulk_import, rejects
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.ingest.corrections import (
    as_full_state,
    doubts_about,
    keeping_refusals,
    refuse_mass_removal,
)
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_jobs.output.exporting import require_output, write_table
from swaygraph_loaders.datasets import download
from swaygraph_loaders.formats import options_for, places_come_with_actions
from swaygraph_loaders.readers.reading import Input
from swaygraph_loaders.validation.checking import Checked, check_tables, warn_of_spoilt_ids

_TIES = ("friends", "follows")
_LEAST_OVERLAP = 0.05


def load(
    workspace: Workspace,
    *,
    friends: Input | None = None,
    follows: Input | None = None,
    actions: Input | None = None,
    items: Input | None = None,
    users: Input | None = None,
    interactions: Input | None = None,
    posts: Input | None = None,
    scores: Input | None = None,
    dataset: str | None = None,
    format: str | None = None,
    remove: bool = False,
    replace: bool = False,
    force: bool = False,
    dry_run: bool = False,
    rejected: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Check files or DataFrames, then add their rows to the graph, remove them, or replace tables.

    `options` say how to read them, such as `columns={"user": "login"}`, `timezone`, `time_format`,
    `encoding` and `skip_invalid`. Returns a row per table: rows given, new in the graph, repeated
    in the input, self-ties and invalid; in a correction or a dry run also updated and removed.
    """
    if remove and replace:
        raise InputError("Give --remove or --replace, not both.")
    mode: Mode = "remove" if remove else "replace" if replace else "add"
    inputs = {"friends": friends, "follows": follows, "actions": actions, "items": items}
    inputs |= {"users": users, "interactions": interactions, "posts": posts, "scores": scores}
    given = {name: source for name, source in inputs.items() if source is not None}
    if dataset and (given or format):
        raise InputError("--dataset brings its own files and format. Load others separately.")
    if dataset:
        given, format = dict(download(dataset, workspace.settings)), "snap"
    if not given:
        raise InputError(f"Nothing to load. Give any of {', '.join(TABLES)}.")
    if mode == "add" and "actions" in given and places_come_with_actions(format):
        given.setdefault("items", given["actions"])
    skipping = options.get("skip_invalid") or rejected
    rejects_to = _rejects_file(rejected, given) if skipping else None

    options["literal_ids"] = literal_ids(workspace)
    checked = check_tables(given, options_for(format, options), keys_only=remove)
    if mode == "add" and not dry_run:
        tables = {name: table.rows for name, table in checked.items()}
        with bulk_import.stopped_if_empty(workspace, tables) as vacant:
            if vacant:
                _report_rejected(workspace, checked, rejects_to)
                return _summary(checked, new=_import(workspace, tables))
    if not (remove or dry_run):
        workspace.begin()
    elif not (remove or workspace.has_graph()):
        return _dry_run_alone(workspace, checked, rejects_to if rejected else None)
    workspace.require_loadable()
    # The lease comes first, so that nobody can be erased between the check and the write.
    with nullcontext() if dry_run else workspace.writing() as lease:
        erased = {} if remove else _drop_erased(checked, workspace.tombstones)
        tables = {name: table.rows for name, table in checked.items()}
        _report_rejected(workspace, checked, None if dry_run and not rejected else rejects_to)
        if replace:
            tables = as_full_state(tables)
        tables = keeping_refusals(workspace.connection, tables)
        if lease is None:
            differences = diff_tables(workspace.connection, tables, mode)
            doubts = doubts_about(workspace.connection, differences, checked) if replace else ()
            for doubt in doubts:
                log.warning("%s That needs --force.", doubt)
            log.info("This was a dry run: nothing was changed.")
            summary = _summary(checked, differences)
        elif mode == "add":
            summary = _summary(checked, new=workspace.staging.load(lease, tables))
        else:
            differences = diff_tables(lease.connection, tables, mode)
            if replace and not force:
                refuse_mass_removal(lease.connection, differences, checked)
            removed = {name: d.removed for name, d in differences.items() if len(d.removed)}
            workspace.staging.load(lease, tables if replace else {}, removed)
            summary = _summary(checked, differences)
    if any(erased.values()):
        summary["erased"] = summary["table"].map(erased)
    if not remove:
        _warn_about_ids(workspace, tables, stored=not dry_run)
    return summary


def _dry_run_alone(
    workspace: Workspace, checked: Mapping[str, Checked], rejects_to: Path | None
) -> pd.DataFrame:
    tables = {name: table.rows for name, table in checked.items()}
    _report_rejected(workspace, checked, rejects_to)
    for role in NODE_TABLES:
        warn_of_spoilt_ids(ids_in(tables, role), role)
    _warn_of_overlap(_overlap(tables))
    log.info("This was a dry run, and %s has no database yet.", workspace.settings.home)
    return _summary(checked, all_new(tables))


def _import(workspace: Workspace, tables: Tables) -> dict[str, int]:
    """Counts the new rows, which is all of them."""
    users, items, numbered = bulk_import.import_tables(workspace, tables)
    warn_of_spoilt_ids(users, "users")
    warn_of_spoilt_ids(items, "items")
    _warn_of_overlap(_overlap(numbered))
    new = {name: len(rows) for name, rows in tables.items()}
    return new | {"users": len(users), "items": len(items)}


def _drop_erased(checked: dict[str, Checked], tombstones: Tombstones) -> dict[str, int]:
    """Take out the rows that name erased users, also from the rejected, and count them."""
    counts = {}
    for name, table in checked.items():
        users = TABLES[name].users
        kept, rejected = (tombstones.without(rows, users) for rows in (table.rows, table.rejected))
        checked[name] = table._replace(rows=kept, rejected=rejected)
        counts[name] = len(table.rows) - len(kept) + len(table.rejected) - len(rejected)
    return counts


def _summary(
    checked: Mapping[str, Checked],
    differences: Mapping[str, Difference] | None = None,
    new: Mapping[str, int] | None = None,
) -> pd.DataFrame:
    rows = []
    for name, table in checked.items():
        row = {"table": name, "rows": table.given, "new": new[name] if new is not None else 0}
        row |= {"repeated": table.repeated, "self_ties": table.self_ties}
        row["invalid"] = len(table.rejected)
        if differences:
            found = differences[name]
            row |= {"new": found.new, "updated": found.updated, "removed": len(found.removed)}
            if differences.keys() & NODE_TABLES:
                row["edges_removed"] = found.edges
        rows.append(row)
    return pd.DataFrame(rows)


def _rejects_file(named: str | Path | None, given: Mapping[str, Input]) -> Path:
    """Never a file that is being read; and, unless it was named, none that is there already."""
    if named is None:
        names = (f"rejected-{number}.csv" if number > 1 else "rejected.csv" for number in count(1))
        return next(path for path in map(Path, names) if not path.exists())
    require_output(named, reading=given.values())
    return Path(named)


def _report_rejected(
    workspace: Workspace, checked: Mapping[str, Checked], path: Path | None
) -> None:
    if parts := [table.rejected for table in checked.values() if len(table.rejected)]:
        rows = pd.concat(parts, ignore_index=True)
        for (table, reason), size in rows.groupby(["table", "reason"]).size().items():
            log.warning("Skipping %s rows of %s that have %s.", f"{size:,}", table, reason)
        if path:
            write_table(rows, path)
            make_home(workspace.settings.home)
            rejects.record_file(workspace.settings.home, path)
            log.warning("The skipped rows are in %s.", path)


def _warn_about_ids(workspace: Workspace, tables: Tables, stored: bool) -> None:
    for role in NODE_TABLES:
        warn_of_spoilt_ids(ids_in(tables, role), role)
    has_ties, has_actions = any(name in tables for name in _TIES), "actions" in tables
    if has_ties and has_actions and not stored:
        _warn_of_overlap(_overlap(tables))
    elif has_ties or has_actions:
        _warn_of_overlap(workspace.connection.row("stored/overlap"))


def _overlap(tables: Tables) -> Row:
    """As stored/overlap.cypher, for a graph of these tables alone. Ids may be numbers."""

    def users_of(*names: str) -> pd.Index:
        found = [
            tables[n][c].drop_duplicates() for n in names if n in tables for c in TABLES[n].users
        ]
        return pd.Index(pd.concat(found).unique() if found else [])

    tied, acting = users_of(*_TIES), users_of("actions")
    return {"tied": len(tied), "acting": len(acting), "both": len(tied.intersection(acting))}


def _warn_of_overlap(found: Row) -> None:
    if found["both"] < _LEAST_OVERLAP * min(found["tied"], found["acting"]):
        log.warning(
            "The ties and the actions share almost no users: %(tied)d have ties, %(acting)d have "
            "actions, and %(both)d have both. Do the files use the same ids?",
            found,
        )
