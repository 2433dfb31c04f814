"""Where loads have written their skipped rows, so that an erasure can delete those files."""

import hashlib
from pathlib import Path

from swaygraph.schema.layout import InHome
from swaygraph.utils.files import atomically
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 1


def record_file(home: Path, path: Path) -> None:
    written = {name: digest for name, digest in _written(home).items() if Path(name).exists()}
    with atomically(home / InHome.REJECTS) as draft:
        write_manifest(draft, FORMAT, {"files": written | {str(path.resolve()): _digest(path)}})


def remaining(home: Path) -> dict[Path, bool]:
    """Those that are still there, and whether each is as we wrote it. If not, it is the user's."""
    written = {Path(name): digest for name, digest in _written(home).items()}
    return {path: _digest(path) == digest for path, digest in written.items() if path.is_file()}


def _written(home: Path) -> dict[str, str]:
    path = home / InHome.REJECTS
    return dict(read_manifest(path, FORMAT)["files"]) if path.exists() else {}


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
