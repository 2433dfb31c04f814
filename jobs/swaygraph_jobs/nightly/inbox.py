"""The watched folder. A file leaves it only once it is in the graph, or has been refused."""

import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from swaygraph.errors import BusyError, DiskError, InputError, ServerError
from swaygraph.schema.tables import TABLES
from swaygraph.settings import Settings
from swaygraph.utils.progress import log
from swaygraph.workspace.staging import SetAside
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.validation.checking import check_tables

QUIET_SECONDS = 60
_UNFINISHED = {".tmp", ".part", ".partial", ".filepart", ".crdownload"}
_REASON = ".reason.txt"
# These yield to any other table in a name: actions-on-posts.csv holds actions.
_ALSO_SUBJECTS = {"interactions", "posts", "scores"}

# Takes the name of a table and a file, and gives the load's summary.
Loader = Callable[[str, Any], Any]


@dataclass(frozen=True)
class Inbox:
    folder: Path
    settings: Settings | None = None  # whose sources say how its files are read

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.inbox_folder, settings)

    @property
    def rejected(self) -> Path:
        return self.folder / "rejected"

    def skipped_rows(self) -> Path:
        """A new name, for the rows that a source's `skip_invalid` leaves out."""
        return self.folder / "skipped" / f"{_stamp()}.csv"

    def count_rejected(self) -> int:
        return sum(not path.name.endswith(_REASON) for path in self.rejected.glob("*/*"))

    def drain(self, load: Loader) -> None:
        """Load each complete file, oldest first, so that a later one updates an earlier one."""
        stamp = _stamp()
        for path, state in self._complete_files().items():
            reason, summary = _try_loading(path, load, self.settings)
            if _state(path) != state:
                log.warning("%s changed while it was read, so it stays for next time.", path.name)
            elif reason:
                kept = _move(path, self.rejected / stamp)
                kept.with_name(kept.name + _REASON).write_text(reason + "\n", "utf-8")
                # The reason quotes the file, so it stays out of the log.
                log.warning("%s is set aside in %s, with the reason.", path.name, kept.parent)
            elif "erased" in getattr(summary, "columns", ()):
                path.unlink()
                log.info("Loaded %s, and deleted it, since it names erased users", path.name)
            else:
                _move(path, self.folder / "loaded" / stamp)
                log.info("Loaded %s", path.name)

    def _complete_files(self) -> dict[Path, tuple[float, int]]:
        """Those that have not changed for a while. One that has just come is given that while."""
        seen = {
            path: state
            for path in self.folder.iterdir()
            if path.is_file() and not path.name.startswith((".", "~"))
            if path.suffix.lower() not in _UNFINISHED and (state := _state(path))
        }
        newest = max((changed for changed, _ in seen.values()), default=0)
        time.sleep(min(max(newest + QUIET_SECONDS - time.time(), 0), QUIET_SECONDS))
        in_order = sorted(seen, key=lambda path: (seen[path][0], path.name))
        return {path: seen[path] for path in in_order if _state(path) == seen[path]}


def _try_loading(path: Path, load: Loader, settings: Settings | None) -> tuple[str | None, Any]:
    """Why the file is at fault, or its summary. Any fault that is not the file's is raised."""
    named = TABLES.keys() & re.findall("[a-z]+", path.name.lower())
    sources = settings.sources.values() if settings else ()
    said = TABLES.keys() & {source.table for source in sources if source.matches(path)}
    tables = said or named - _ALSO_SUBJECTS or named
    if len(tables) != 1:
        words = f"Its name must have exactly one of these words: {', '.join(TABLES)}"
        return f"{words}; or match the files of one table's source in swaygraph.toml.", None
    table = tables.pop()
    try:
        return None, load(table, path)
    except SetAside as error:  # the server objects to these very rows
        return str(error), None
    except (ServerError, BusyError, DiskError, OSError):
        raise
    except Exception:
        if reason := _fault_in(table, path, Reading(settings)):
            return reason, None
        raise


def _fault_in(table: str, path: Path, reading: Reading) -> str | None:
    """What is wrong with the file when it is read alone, with no graph and no home."""
    try:
        check_tables({table: path}, reading)
    except InputError as error:
        advice = "\nFor this folder, such options go in swaygraph.toml, under [sources]."
        return str(error) + (advice if " --" in str(error) else "")
    except Exception as error:  # it would fail every night, and hold up the files behind it
        return f"Reading it failed: {error!r}"
    return None


def _stamp() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%fZ}"


def _state(path: Path) -> tuple[float, int] | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_mtime, found.st_size


def _move(path: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(path, folder))
