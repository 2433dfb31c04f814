"""Telling whether a process still runs, even after its id has been reused."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil


def start_time(pid: int) -> float:
    """Seconds from boot to the process's start, which changes of the clock do not move."""
    return float(psutil.Process(pid).create_time() - psutil.boot_time())


def is_running(pid: int, born: float) -> bool:
    try:
        return (
            abs(start_time(pid) - born) < 2 and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        )
    except psutil.NoSuchProcess:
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
