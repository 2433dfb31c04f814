"""The load job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.sources import in_database, queries_by_table
from swaygraph.schema.tables import NODE_TABLES, TABLES, TIE_TABLES, Tables, ids_in
from swaygraph.server.private import make_home
from swaygraph.store.ingest.diff import Difference, Mode, all_new, diff_tables
from swaygraph.store.lease import Lease
from swaygraph.store.probes import Overlap, stored_overlap
from swaygraph.store.tombstones import Tombstones
from swaygraph.utils.progress import log
from swaygraph.workspace import bulk_import, rejects
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.ingest.corrections import as_full_state, doubts_about, keeping_refusals
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_jobs.output.exporting import require_output, write_table
from swaygraph_loaders.datasets import download
from swaygraph_loaders.formats import Reading, places_come_with_actions
from swaygraph_loaders.readers.reading import Input
from swaygraph_loaders.validation.checking import Checked, check_tables
from swaygraph_loaders.validation.ids import warn_of_spoilt_ids

_LEAST_OVERLAP = 0.05


def load(
    workspace: Workspace,
    /,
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

    "db:NAME" is the query of a source in swaygraph.toml. With no input, all its queries are loaded.
    `options` say how to read, such as `columns={"user": "login"}`, `timezone`, `time_format` and
    `skip_invalid`. Returns a row per table: rows given, new in the graph, repeated in the input,
    self-ties and invalid; in a correction or a dry run also updated and removed.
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
    if not given and not remove:
        given = dict(queries_by_table(workspace.settings.sources))
    if not given:
        raise InputError(f"Nothing to load. Give any of {', '.join(TABLES)}.")
    if mode == "add" and "actions" in given and places_come_with_actions(format):
        given.setdefault("items", given["actions"])
    sources = workspace.settings.sources.values()
    skipping = options.get("skip_invalid") or any(s.skip_invalid for s in sources)
    rejects_to = _rejects_file(rejected, given) if skipping or rejected else None

    options |= {"format": format, "literal_ids": literal_ids(workspace)}
    checked = check_tables(given, Reading(workspace.settings, options), keys_only=remove)
    job = _Load(workspace, checked, mode, None if dry_run and not rejected else rejects_to)
    if dry_run:
        return job.dry_run() if remove or workspace.has_graph() else job.dry_run_alone()
    if mode == "add":
        with bulk_import.stopped_if_empty(workspace, job.tables) as vacant:
            if vacant:
                return job.import_offline()
    return job.write(force)


@dataclass
class _Load:
    """Checked tables, and the ways in which they can meet a graph. Each returns the summary."""

    workspace: Workspace
    checked: dict[str, Checked]
    mode: Mode
    rejects_to: Path | None
    erased: dict[str, int] = field(default_factory=dict)

    @property
    def tables(self) -> Tables:
        return {name: table.rows for name, table in self.checked.items()}

    def write(self, force: bool) -> pd.DataFrame:
        workspace = self.workspace
        if self.mode != "remove":
            workspace.begin()
        self._require_loadable()
        # The lease comes first, so that nobody can be erased between the check and the write.
        with writing(workspace) as lease:
            tables = self._prepared()
            if self.mode == "add":
                summary = self._summary(new=workspace.staging.load(lease, tables))
            else:
                summary = self._correct(lease, tables, force)
        self._warn_about_ids(tables, stored=True)
        return summary

    def import_offline(self) -> pd.DataFrame:
        self._report_rejected()
        users, items, numbered = bulk_import.import_tables(self.workspace, self.tables)
        warn_of_spoilt_ids(users, "users")
        warn_of_spoilt_ids(items, "items")
        _warn_of_overlap(_overlap(numbered))
        new = {name: len(rows) for name, rows in self.tables.items()}
        return self._summary(new=new | {"users": len(users), "items": len(items)})

    def dry_run(self) -> pd.DataFrame:
        self._require_loadable()
        tables, connection = self._prepared(), self.workspace.connection
        differences = diff_tables(connection, tables, self.mode)
        if self.mode == "replace":
            for doubt in doubts_about(connection, differences, self.checked):
                log.warning("%s That needs --force.", doubt)
        log.info("This was a dry run: nothing was changed.")
        self._warn_about_ids(tables, stored=False)
        return self._summary(differences)

    def dry_run_alone(self) -> pd.DataFrame:
        self._report_rejected()
        self._warn_about_ids(self.tables, stored=False)
        log.info("This was a dry run, and %s has no database yet.", self.workspace.settings.home)
        return self._summary(all_new(self.tables))

    def _correct(self, lease: Lease, tables: Tables, force: bool) -> pd.DataFrame:
        differences = diff_tables(lease.connection, tables, self.mode)
        wary = self.mode == "replace" and not force
        if wary and (doubts := list(doubts_about(lease.connection, differences, self.checked))):
            advice = "Nothing was changed. Check that the files are whole; if so, pass --force."
            raise InputError("\n".join([*doubts, advice]))
        removed = {name: d.removed for name, d in differences.items() if len(d.removed)}
        self.workspace.staging.load(lease, tables if self.mode == "replace" else {}, removed)
        return self._summary(differences)

    def _require_loadable(self) -> None:
        if self.workspace.connection.schema.attached:
            raise InputError(
                "This graph is attached, and swaygraph never changes its data. "
                "To load files, use another database, and a swaygraph.toml without [attach]."
            )

    def _prepared(self) -> Tables:
        """The tables as they are to be compared with the graph, or written to it."""
        if self.mode != "remove":
            self._drop_erased(self.workspace.tombstones)
        self._report_rejected()
        tables = self.tables
        if self.mode == "replace":
            tables = as_full_state(tables, self.workspace.settings.attributes)
        return keeping_refusals(self.workspace.connection, tables)

    def _drop_erased(self, tombstones: Tombstones) -> None:
        """Take out the rows that name erased users, also from the rejected, and count them."""
        for name, table in self.checked.items():
            parts = table.rows, table.rejected
            kept, rejected = (tombstones.without(rows, TABLES[name].users) for rows in parts)
            self.checked[name] = table._replace(rows=kept, rejected=rejected)
            self.erased[name] = sum(map(len, parts)) - len(kept) - len(rejected)

    def _report_rejected(self) -> None:
        if parts := [table.rejected for table in self.checked.values() if len(table.rejected)]:
            rows = pd.concat(parts, ignore_index=True)
            for (table, reason), size in rows.groupby(["table", "reason"]).size().items():
                log.warning("Skipping %s rows of %s that have %s.", f"{size:,}", table, reason)
            if self.rejects_to:
                write_table(rows, self.rejects_to)
                make_home(self.workspace.settings.home)
                rejects.record_file(self.workspace.settings.home, self.rejects_to)
                log.warning("The skipped rows are in %s.", self.rejects_to)

    def _warn_about_ids(self, tables: Tables, stored: bool) -> None:
        if self.mode == "remove":
            return
        for role in NODE_TABLES:
            warn_of_spoilt_ids(ids_in(tables, role), role)
        has_ties, has_actions = any(name in tables for name in TIE_TABLES), "actions" in tables
        if has_ties and has_actions and not stored:
            _warn_of_overlap(_overlap(tables))
        elif (has_ties or has_actions) and self.workspace.has_graph():
            _warn_of_overlap(stored_overlap(self.workspace.connection))

    def _summary(
        self, differences: dict[str, Difference] | None = None, new: dict[str, int] | None = None
    ) -> pd.DataFrame:
        rows = []
        for name, table in self.checked.items():
            row = {"table": name, "rows": table.given, "new": new[name] if new is not None else 0}
            row |= {"repeated": table.repeated, "self_ties": table.self_ties}
            row["invalid"] = len(table.rejected)
            if differences:
                found = differences[name]
                row |= {"new": found.new, "updated": found.updated, "removed": len(found.removed)}
                if differences.keys() & NODE_TABLES:
                    row["edges_removed"] = found.edges
            if any(self.erased.values()):
                row["erased"] = self.erased[name]
            rows.append(row)
        return pd.DataFrame(rows)


def _rejects_file(named: str | Path | None, given: Mapping[str, Input]) -> Path:
    """Never a file that is being read; and, unless it was named, none that is there already."""
    if named is None:
        names = (f"rejected-{number}.csv" if number > 1 else "rejected.csv" for number in count(1))
        return next(path for path in map(Path, names) if not path.exists())
    if in_database(named) is not None:
        raise InputError("--rejected takes a file, so that an erasure can delete it.")
    require_output(named, reading=given.values())
    return Path(named)


def _overlap(tables: Tables) -> Overlap:
    """Of a graph of these tables alone. Ids may be numbers."""

    def users_of(*names: str) -> pd.Index:
        found = [
            tables[n][c].drop_duplicates() for n in names if n in tables for c in TABLES[n].users
        ]
        return pd.Index(pd.concat(found).unique() if found else [])

    tied, acting = users_of(*TIE_TABLES), users_of("actions")
    return Overlap(len(tied), len(acting), len(tied.intersection(acting)))


def _warn_of_overlap(found: Overlap) -> None:
    if found.both < _LEAST_OVERLAP * min(found.tied, found.acting):
        log.warning(
            "The ties and the actions share almost no users: %(tied)d have ties, %(acting)d have "
            "actions, and %(both)d have both. Do the files use the same ids?",
            found._asdict(),
        )
