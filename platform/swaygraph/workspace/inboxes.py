"""Which folders the scheduler has watched, so that commands without its options can find them."""

from pathlib import Path

from swaygraph.schema.layout import InHome
from swaygraph.settings import Settings
from swaygraph.utils.files import atomically
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 1


def record_inbox(settings: Settings) -> None:
    """One in the home is named from there, since a home can be moved or copied."""
    home = settings.home
    if settings.inbox and settings.inbox not in _remembered(home):
        folders = [*_remembered(home), settings.inbox]
        names = [str(f.relative_to(home) if f.is_relative_to(home) else f) for f in folders]
        with atomically(home / InHome.INBOXES) as draft:
            write_manifest(draft, FORMAT, {"folders": names})


def known(settings: Settings) -> list[Path]:
    return sorted(
        {settings.inbox_folder, settings.home / InHome.INBOX, *_remembered(settings.home)}
    )


def _remembered(home: Path) -> list[Path]:
    path = home / InHome.INBOXES
    return [home / name for name in read_manifest(path, FORMAT)["folders"]] if path.exists() else []
