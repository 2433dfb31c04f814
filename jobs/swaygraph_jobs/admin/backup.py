"""One file that holds a private server's database and its graph's runs."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swaygraph.errors import BusyError, InputError, ServerError
from swaygraph.schema.layout import InGraph, InHome, InRun
from swaygraph.store.connection import Connection
from swaygraph.store.lease import current_writer
from swaygraph.store.probes import is_empty
from swaygraph.utils import files
from swaygraph.utils.manifests import read_manifest, write_manifest
from swaygraph.utils.progress import log
from swaygraph.workspace import suppressions
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.output.exporting import output_file
from swaygraph_jobs.privacy.erase import refitting

FORMAT = 1
_MANIFEST = "swaygraph-dump.json"


def dump(workspace: Workspace, out: str | Path) -> Path:
    """Write a zip file. The server is stopped meanwhile: Neo4j Community has no online backup."""
    out = Path(out).resolve()
    _require_private(workspace)
    if not workspace.server.password_file.exists():
        raise InputError(f"There is no database in {workspace.settings.home} to dump.")
    with output_file(out, [".zip"]) as draft, _scratch(workspace) as scratch:
        with writing(workspace):
            folder = workspace.folder
        with _stopped(workspace):
            workspace.server.admin("database", "dump", "neo4j", f"--to-path={scratch}")
            write_manifest(scratch / _MANIFEST, FORMAT, {})
            with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
                for path in scratch.iterdir():
                    archive.write(path, path.name)
                for path in folder.rglob("*"):
                    if InRun.ARRAYS not in path.relative_to(folder).parts:  # they are made again
                        archive.write(path, path.relative_to(workspace.settings.home))
    return out


def restore(workspace: Workspace, source: str | Path, force: bool = False) -> None:
    """Make this home what the dumped one was, but keep its opt-outs, exclusions and erasures.

    A graph that is not empty needs `force`.
    """
    _require_private(workspace)
    settings, server = workspace.settings, workspace.server
    if not Path(source).exists():
        raise InputError(f"{source}: No such file or directory.")
    was_running = server.running()
    workspace.begin()
    # With `force` nothing is required of a database that is there: it may be too broken to start.
    unasked = force and server.password_file.exists()
    if not (unasked or is_empty(workspace.connection)):
        raise InputError(f"{settings.home} already holds a graph. To replace it, pass --force.")
    with _scratch(workspace) as scratch:
        _unpack(Path(source), scratch)
        readable = _save_suppressions(workspace)
        key_files = scratch.glob(f"{InHome.GRAPHS}/*/{InGraph.ERASURE_KEY}")
        suppressions.require_keys(settings, key_files)
        log.info("Restoring into %s", settings.home)
        workspace.close()
        server.stop()
        with files.atomically(settings.restore_mark) as draft:
            draft.touch()
        _replace(workspace, scratch, readable)
        erased = workspace.finish_restoring()
    if erased:
        refitting(workspace)()
    if unasked and not was_running:
        workspace.close()
        server.stop()


def _save_suppressions(workspace: Workspace) -> bool:
    """Bring the home's copy up to date, and say whether the database could be read for that."""
    workspace.close()
    try:
        with workspace.connect(None) as connection:
            _require_idle(connection)
            suppressions.save(connection, workspace.settings)
    except ServerError:
        copy = "the home's copy" if suppressions.saved(workspace.settings) else "the dump"
        log.warning("The database cannot be read, so opt-outs and erasures come from %s.", copy)
        return False
    return True


def _replace(workspace: Workspace, unpacked: Path, readable: bool) -> None:
    server = workspace.server
    options = f"--from-path={unpacked}", "--overwrite-destination=true"
    server.admin("database", "load", "neo4j", *options)
    # The broken part may be Neo4j's own database, which the next start then makes anew.
    broken = [] if readable else server.data.glob("*/system")
    for stale in [server.data / InGraph.STAGED, *broken]:
        shutil.rmtree(stale, ignore_errors=True)
    for restored in unpacked.glob(f"{InHome.GRAPHS}/*"):
        with files.atomically(workspace.settings.graph_folder(restored.name)) as draft:
            shutil.move(restored, draft)


def _require_idle(connection: Connection) -> None:
    if writer := current_writer(connection):
        raise BusyError(f"The graph is being written by {writer}. Try again when it is done.")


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
    _require_idle(workspace.connection)
    workspace.close()
    workspace.server.stop()
    try:
        yield
    finally:
        workspace.server.start()
