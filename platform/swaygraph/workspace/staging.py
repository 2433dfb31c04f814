"""A load is saved whole before it is applied, so that an interrupted one can be finished."""

import uuid
from pathlib import Path

import pandas as pd

from swaygraph.errors import InputError, ServerError
from swaygraph.schema.tables import Tables
from swaygraph.store import faults
from swaygraph.store.ingest.load import write_tables
from swaygraph.store.ingest.remove import remove_rows
from swaygraph.store.lease import Lease
from swaygraph.store.read.consistency import last_load, mark_load
from swaygraph.utils import files
from swaygraph.utils.manifests import read_manifest, write_manifest
from swaygraph.utils.progress import log

# Format 1, which is still read, has no rows to remove.
FORMAT = 2
_MOST_FAILURES = 3
FOLDER = "staged"


def stage_load(
    folder: Path, tables: Tables, removed: Tables | None = None, after: str | None = None
) -> Path:
    """Save a load that is to follow the one called `after`."""
    removed = removed or {}
    # A folder of its own, so that a holder who stalled cannot touch its successor's load.
    saved = folder / uuid.uuid4().hex
    with files.atomically(saved) as draft:
        draft.mkdir()
        for name, rows in tables.items():
            rows.to_parquet(draft / f"{name}.parquet", index=False)
        for name, rows in removed.items():
            rows.to_parquet(draft / f"removed-{name}.parquet", index=False)
        fields = {"tables": list(tables), "removed": list(removed), "after": after}
        write_manifest(draft / "load.json", FORMAT, fields)
    return saved


class Staging:
    """Unfinished loads are in `staged/`, and those that cannot be finished in `set-aside/`.

    What the offline importer left to do is staged in the private server's `data` folder.
    """

    def __init__(self, graph_folder: Path, data: Path | None = None) -> None:
        self.folder = graph_folder / FOLDER
        self._folders = [data / FOLDER, self.folder] if data else [self.folder]
        self._aside = graph_folder / "set-aside"

    def pending(self) -> list[Path]:
        return [saved for folder in self._folders for saved in sorted(folder.glob("[!.]*"))]

    def set_aside(self) -> list[Path]:
        return sorted(self._aside.glob("[!.]*"))

    def load(self, lease: Lease, tables: Tables, removed: Tables | None = None) -> dict[str, int]:
        """Save the rows to write and the keys to remove, apply them, and count the new rows."""
        after = last_load(lease.connection).id
        return self.apply(lease, stage_load(self.folder, tables, removed, after), tables, removed)

    def finish(self, lease: Lease) -> None:
        """Apply what was interrupted. A load that never can be does not hold up other work."""
        for folder in self._folders:
            files.sweep(folder)
        for saved in self.pending():
            log.warning("Finishing a load that was interrupted.")
            try:
                self.apply(lease, saved, *self._read(lease, saved))
            except SetAside as outcome:
                log.warning("%s", outcome)
        if last_load(lease.connection).loading:
            log.warning("The last load is incomplete. Run it again, or use the home that began it.")

    def _read(self, lease: Lease, saved: Path) -> tuple[Tables, Tables]:
        try:
            fields = read_manifest(saved / "load.json", FORMAT)
            tables = {name: pd.read_parquet(saved / f"{name}.parquet") for name in fields["tables"]}
            removed = {
                name: pd.read_parquet(saved / f"removed-{name}.parquet")
                for name in fields.get("removed", [])
            }
        except (OSError, ValueError) as error:
            raise self._give_up(saved, f"its saved files cannot be read ({error})") from error
        if last_load(lease.connection).id not in (fields["after"], saved.name):
            raise self._give_up(saved, "a later load has run, whose rows it could overwrite")
        return tables, removed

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
        (kept / "reason.txt").write_text(cause + "\n")
        return SetAside(
            f"A load cannot be finished, and may be partly applied: {cause.rstrip('.')}. "
            f"Its rows are kept in {kept}. Run that load again, then delete that folder."
        )


class SetAside(InputError):
    """A load cannot be finished, and its rows are kept."""
