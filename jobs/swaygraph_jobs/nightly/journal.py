"""What the scheduler remembers across restarts: how its last night went."""

from pathlib import Path
from typing import NamedTuple

from swaygraph.utils.files import atomically
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 1
_FILE = "last-night.json"


class Night(NamedTuple):
    """`error` is why it failed, if it did. It is not `settled` while another try could help."""

    started_at: int
    settled: bool = True
    error: str | None = None


def last_night(home: Path) -> Night | None:
    return Night(**read_manifest(home / _FILE, FORMAT)) if (home / _FILE).exists() else None


def record_night(home: Path, night: Night) -> None:
    with atomically(home / _FILE) as draft:
        write_manifest(draft, FORMAT, night._asdict())
