"""One file that holds a private server's database and its graph's runs."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swaygraph import files, staging
from swaygraph.errors import BusyError, InputError
from swaygraph.manifests import read_manifest, write_manifest
from swaygraph.progress import log
from swaygraph.store.lease import current_writer
from swaygraph.workspace import Workspace
from swaygraph_jobs.exporting import output_file

FORMAT = 1
_MANIFEST = "swaygraph-dump.json"


def dump(workspace: Workspace, out: str | Path) -> Path:
    """Write a zip file. The server is stopped meanwhile: Neo4j Community has no online backup."""
    out = Path(out).resolve()
    _require_private(workspace)
    if not workspace.server.password_file.exists():
        raise InputError(f"There is no database in {workspace.settings.home} to dump.")
    with output_file(out) as draft, _scratch(workspace) as scratch:
        with workspace.writing():
            folder = workspace.folder
        with _stopped(workspace):
            workspace.server.admin("database", "dump", "neo4j", f"--to-path={scratch}")
            write_manifest(scratch / _MANIFEST, FORMAT, {})
            draft.touch(mode=0o600)
            with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
                for path in scratch.iterdir():
                    archive.write(path, path.name)
                for path in folder.rglob("*"):
                    archive.write(path, path.relative_to(workspace.settings.home))
    return out


def restore(workspace: Workspace, source: str | Path, force: bool = False) -> None:
    """Make this home what the dumped one was. A graph that is not empty needs `force`."""
    _require_private(workspace)
    home = workspace.settings.home
    # With `force` nothing is asked of a database that is there: it may be too broken to start.
    unasked = force and workspace.server.password_file.exists()
    if not (unasked or workspace.connection.row("graph/is_empty")["empty"]):
        raise InputError(f"{home} already holds a graph. To replace it, pass --force.")
    with _scratch(workspace) as scratch:
        _unpack(Path(source), scratch)
        log.info("Restoring into %s", home)
        with _stopped(workspace):
            options = f"--from-path={scratch}", "--overwrite-destination=true"
            workspace.server.admin("database", "load", "neo4j", *options)
            shutil.rmtree(workspace.server.data / staging.FOLDER, ignore_errors=True)
            for restored in scratch.glob("graphs/*"):
                with files.atomically(home / "graphs" / restored.name) as draft:
                    shutil.move(restored, draft)


def _require_private(workspace: Workspace) -> None:
    if workspace.settings.neo4j_uri:
        raise InputError(
            "NEO4J_URI names an outside server. Back that up with its own neo4j-admin, "
            f"and keep a copy of {workspace.settings.home} with it."
        )


def _unpack(source: Path, folder: Path) -> None:
    """All of it, which checks every checksum before the database is touched."""
    try:
        with zipfile.ZipFile(source) as archive:
            archive.getinfo(_MANIFEST)
            archive.extractall(folder)
    except FileNotFoundError as error:
        raise InputError(f"{source}: {error.strerror}.") from error
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{source} is not a whole swaygraph dump. Nothing was changed.") from error
    read_manifest(folder / _MANIFEST, FORMAT)


@contextmanager
def _scratch(workspace: Workspace) -> Iterator[Path]:
    """In the home, which is private and has room for a database. Other commands wait meanwhile."""
    server = workspace.server
    with server.held(), tempfile.TemporaryDirectory("", files.PARTIAL, server.folder) as folder:
        yield Path(folder)


@contextmanager
def _stopped(workspace: Workspace) -> Iterator[None]:
    running = workspace.server.running()
    if running and (writer := current_writer(workspace.connection)):
        raise BusyError(f"The graph is being written by {writer}. Try again when it is done.")
    workspace.close()
    workspace.server.stop()
    try:
        yield
    finally:
        if running:
            workspace.server.start()
