"""Telling whether a process still runs, even after its id has been reused."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil


def is_running(pid: int, argument: str) -> bool:
    """Whether the process lives, and was started with an argument that only ours would have.

    Its start time would not do: on macOS that moves whenever the clock is stepped.
    """
    try:
        return argument in psutil.Process(pid).cmdline()
    except psutil.Error:
        return False


@contextmanager
def witnessed(witness: Path) -> Iterator[None]:
    """Create a file and keep it locked. The system unlocks it if this process dies.

    Unlike a process id, it means the same in every container that can see it.
    """
    with witness.open("x") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def has_left(witness: Path) -> bool:
    """True only with proof: a file that cannot be seen may be on another machine."""
    try:
        with witness.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
