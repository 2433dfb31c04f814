"""What the scheduler remembers across restarts: how its last night went."""

from pathlib import Path
from typing import NamedTuple

from swaygraph.schema.layout import InHome
from swaygraph.utils.files import atomically
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 1


class Night(NamedTuple):
    """`error` is why it failed, if it did. It is not `settled` while another try could help."""

    started_at: int
    settled: bool = True
    error: str | None = None


def last_night(home: Path) -> Night | None:
    path = home / InHome.JOURNAL
    return Night(**read_manifest(path, FORMAT)) if path.exists() else None


def record_night(home: Path, night: Night) -> None:
    with atomically(home / InHome.JOURNAL) as draft:
        write_manifest(draft, FORMAT, night._asdict())
