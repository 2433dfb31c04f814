"""Public data sets, downloaded once into the user's cache."""

import io
from pathlib import Path
from typing import Any

import platformdirs

from swaygraph.errors import InputError, ServerError
from swaygraph.settings import Settings
from swaygraph.utils.files import atomically
from swaygraph.utils.progress import log
from swaygraph_loaders.readers.unpacking import opened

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
    from pooch import HTTPDownloader
    from requests import RequestException

    log.info("Downloading %s into %s", path.name, path.parent)
    with atomically(path) as draft:
        try:
            with _Limited(draft.open("wb", buffering=0)) as file:
                HTTPDownloader(chunk_size=_PIECE, timeout=60)(f"{site}/{path.name}", file, None)
            with opened(draft) as content:  # gzip's checksum shows a download that was cut short
                if not content.read(1):
                    raise ValueError("it came empty")
        except (RequestException, ValueError, InputError) as error:
            raise ServerError(
                f"Could not download {path.name}: {str(error).rstrip('.')}. "
                f"Try again, set SWAYGRAPH_SNAP_MIRROR, or put the file in {path.parent} yourself."
            ) from error


class _Limited(io.BufferedWriter):
    def write(self, piece: Any, /) -> int:
        if self.tell() + len(piece) > MAX_DOWNLOAD_BYTES:
            raise ValueError(f"it is over the limit of {MAX_DOWNLOAD_BYTES:,} bytes")
        return super().write(piece)
