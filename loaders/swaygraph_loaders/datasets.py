"""Public data sets, downloaded once into the user's cache."""

import gzip
import zlib
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import platformdirs

from swaygraph.errors import InputError, ServerError
from swaygraph.settings import Settings
from swaygraph.utils.files import atomically
from swaygraph.utils.progress import log
from swaygraph_loaders.readers.unpacking import require_within_limit

SNAP = "https://snap.stanford.edu/data"
DATASETS = ("gowalla", "brightkite")
MAX_DOWNLOAD_BYTES = 2**30
_PIECE = 2**20


def download(name: str, settings: Settings) -> dict[str, Path]:
    """The set's files, by table, in the format `snap`."""
    if name not in DATASETS:
        raise InputError(f"There is no data set {name!r}. There are: {', '.join(DATASETS)}.")
    folder = (settings.cache or platformdirs.user_cache_path("swaygraph")) / "datasets"
    parts = {"friends": "edges", "actions": "totalCheckins"}
    paths = {table: folder / f"loc-{name}_{part}.txt.gz" for table, part in parts.items()}
    for path in paths.values():
        if not path.exists():
            _fetch((settings.snap_mirror or SNAP).rstrip("/"), path)
    return paths


def _fetch(site: str, path: Path) -> None:
    log.info("Downloading %s into %s", path.name, path.parent)
    with atomically(path) as draft, draft.open("wb") as file:
        for piece in _pieces(f"{site}/{path.name}", path):
            file.write(piece)
        file.flush()
        _require_whole(draft, path)


def _pieces(url: str, path: Path) -> Iterator[bytes]:
    size = 0
    try:
        with urlopen(url, timeout=60) as response:
            while piece := response.read(_PIECE):
                if (size := size + len(piece)) > MAX_DOWNLOAD_BYTES:
                    raise _failure(path, f"it is over the limit of {MAX_DOWNLOAD_BYTES:,} bytes")
                yield piece
    except (OSError, HTTPException, ValueError) as error:
        raise _failure(path, error) from error


def _require_whole(draft: Path, path: Path) -> None:
    """gzip's checksum shows a download that was cut short, or a page that came in its place."""
    packed = draft.stat().st_size
    try:
        with gzip.open(draft) as content:
            while content.read(_PIECE):
                require_within_limit(path, content.tell(), packed)
            if not content.tell():
                raise _failure(path, "it came empty")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _failure(path, f"it came damaged ({error})") from error


def _failure(path: Path, cause: object) -> ServerError:
    return ServerError(
        f"Could not download {path.name}: {cause}. "
        f"Try again, set SWAYGRAPH_SNAP_MIRROR, or put the file in {path.parent} yourself."
    )
