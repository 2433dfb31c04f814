"""Loads and value profiles are saved whole before they are applied, so a crash can be mended."""

import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from swaygraph.errors import InputError, ServerError
from swaygraph.schema.layout import InGraph
from swaygraph.schema.tables import Tables
from swaygraph.store import faults
from swaygraph.store.ingest.load import write_tables
from swaygraph.store.ingest.remove import remove_rows
from swaygraph.store.lease import Lease
from swaygraph.store.publish.values import Profiles, write_values
from swaygraph.store.read.consistency import last_load, mark_load
from swaygraph.utils import files
from swaygraph.utils.manifests import read_manifest, write_manifest

# Both earlier formats are still read. 1 has no rows to remove, and 2 has fewer columns.
FORMAT = 3
VALUES_FORMAT = 1
_MOST_FAILURES = 3


def stage_load(
    folder: Path, tables: Tables, removed: Tables | None = None, after: str | None = None
) -> Path:
    """Save a load that is to follow the one called `after`."""
    removed = removed or {}
    fields = {"tables": list(tables), "removed": list(removed), "after": after}
    both = tables | {f"removed-{name}": rows for name, rows in removed.items()}
    return _save(folder, both, "load.json", FORMAT, fields)


def replace_values(lease: Lease, graph_folder: Path, change: Profiles) -> None:
    """Afterwards the graph holds these profiles and no others."""
    saved = _save(graph_folder / InGraph.VALUES, change._asdict(), "values.json", VALUES_FORMAT, {})
    write_values(lease, saved.name, change)


def resume_values(lease: Lease, saved: Path) -> None:
    read_manifest(saved / "values.json", VALUES_FORMAT)
    write_values(lease, saved.name, Profiles(**_read(saved, Profiles._fields)))


def _save(
    folder: Path, tables: Tables, manifest: str, version: int, fields: dict[str, Any]
) -> Path:
    # A folder of its own, so that a holder who stalled cannot touch its successor's change.
    saved = folder / uuid.uuid4().hex
    with files.atomically(saved) as draft:
        draft.mkdir()
        for name, rows in tables.items():
            rows.to_parquet(draft / f"{name}.parquet", index=False)
        write_manifest(draft / manifest, version, fields)
    return saved


def _read(saved: Path, names: Iterable[str], prefix: str = "") -> Tables:
    return {name: pd.read_parquet(saved / f"{prefix}{name}.parquet") for name in names}


class Staging:
    """Unfinished loads are in `staged/`, and those that cannot be finished in `set-aside/`.

    What the offline importer left to do is staged in the private server's `data` folder.
    """

    def __init__(self, graph_folder: Path, data: Path | None = None) -> None:
        self.folder = graph_folder / InGraph.STAGED
        self.folders = [data / InGraph.STAGED, self.folder] if data else [self.folder]
        self._aside = graph_folder / InGraph.SET_ASIDE

    def pending(self) -> list[Path]:
        return [saved for folder in self.folders for saved in sorted(folder.glob("[!.]*"))]

    def set_aside(self) -> list[Path]:
        return sorted(self._aside.glob("[!.]*"))

    def load(self, lease: Lease, tables: Tables, removed: Tables | None = None) -> dict[str, int]:
        """Save the rows to write and the keys to remove, apply them, and count the new rows."""
        after = last_load(lease.connection).id
        return self.apply(lease, stage_load(self.folder, tables, removed, after), tables, removed)

    def resume(self, lease: Lease, saved: Path) -> None:
        try:
            fields = read_manifest(saved / "load.json", FORMAT)
            tables = _read(saved, fields["tables"])
            removed = _read(saved, fields.get("removed", []), "removed-")
        except (OSError, ValueError) as error:
            raise self._give_up(saved, f"its saved files cannot be read ({error})") from error
        if last_load(lease.connection).id not in (fields["after"], saved.name):
            raise self._give_up(saved, "a later load has run, whose rows it could overwrite")
        self.apply(lease, saved, tables, removed)

    def apply(
        self, lease: Lease, saved: Path, tables: Tables, removed: Tables | None = None
    ) -> dict[str, int]:
        try:
            mark_load(lease, saved.name, loading=True)
            remove_rows(lease, removed or {})
            new = write_tables(lease, tables)
            mark_load(lease, saved.name, loading=False)
        except ServerError as error:
            failures = len(list(saved.glob("failure-*"))) + 1
            if faults.rejected(error) or failures >= _MOST_FAILURES:
                raise self._give_up(saved, str(error)) from error
            (saved / f"failure-{failures}").touch()
            raise
        files.discard(saved)
        return new

    def _give_up(self, saved: Path, cause: str) -> "SetAside":
        self._aside.mkdir(parents=True, exist_ok=True)
        kept = saved.rename(self._aside / saved.name)
        (kept / "reason.txt").write_text(cause + "\n", "utf-8")
        return SetAside(
            f"A load cannot be finished, and may be partly applied: {cause.rstrip('.')}. "
            f"Its rows are kept in {kept}. Run that load again, then delete that folder."
        )


class SetAside(InputError):
    """A load cannot be finished, and its rows are kept."""
