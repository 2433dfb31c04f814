"""Files and folders that appear whole or not at all."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swaygraph.errors import DiskError

PARTIAL = ".partial-"


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a scratch path. The file or folder made there replaces `path` once it is on disk."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=PARTIAL) as scratch:
            draft = Path(scratch, path.name)
            yield draft
            for part in [*draft.rglob("*"), draft]:
                _flush(part)
            if draft.is_dir() and path.is_dir():
                path.rename(Path(scratch, PARTIAL))
            draft.replace(path)
            _flush(path.parent)
    except OSError as error:
        raise DiskError(f"Could not write {path}: {error.strerror or error}.") from error


def discard(folder: Path) -> None:
    """Delete a folder, such that a crash never leaves half of it under its own name."""
    # A rename needs no free space.
    shutil.rmtree(folder.rename(folder.with_name(PARTIAL + uuid.uuid4().hex)))


def sweep(folder: Path) -> None:
    """Delete what killed writers left in `folder`. The caller must be its only writer."""
    for leftover in folder.glob(f"{PARTIAL}*"):
        shutil.rmtree(leftover)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
