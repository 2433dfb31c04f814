"""Keeping a home private."""

import os
import stat
from pathlib import Path

from swaygraph.schema.layout import InHome

# A .gitignore that we have not sealed is somebody else's.
_IN_A_HOME = ["lost+found", *(kind.value for kind in InHome if kind != InHome.GITIGNORE)]


def make_home(home: Path) -> None:
    """A home holds personal data, so it is private to its owner and hidden from git.

    A folder that has other uses stays as it is, and what we keep in it is private instead.
    """
    if not home.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not _is_sealed(home):
        ours = [home / InHome.GRAPHS, home / InHome.SUPPRESSIONS]
        for folder in ours if _has_other_uses(home) else [home]:
            make_private(folder)


def _has_other_uses(home: Path) -> bool:
    found = home.stat()
    return bool(
        found.st_uid != os.getuid()
        or found.st_mode & (stat.S_ISVTX | stat.S_IWOTH)
        or Path.cwd().is_relative_to(home.resolve())
        or not all(any(map(path.match, _IN_A_HOME)) for path in home.iterdir())
    )


def make_private(folder: Path) -> None:
    """Only once, so that its owner can let others in. Setgid means that a group shares it."""
    folder.mkdir(exist_ok=True)
    found = folder.stat()
    if found.st_uid == os.getuid() and not _is_sealed(folder):
        folder.chmod(found.st_mode & ~(0o007 if found.st_mode & stat.S_ISGID else 0o077))
        with (folder / ".gitignore").open("a") as ignored:
            ignored.write("\n*\n" if ignored.tell() else "*\n")


def _is_sealed(folder: Path) -> bool:
    ignored = folder / ".gitignore"
    return ignored.exists() and ignored.read_bytes().splitlines()[-1:] == [b"*"]
