"""Telling whether a process still runs, even after its id has been reused."""

import psutil


def birth(pid: int) -> float:
    """Seconds from boot to the process's start, which changes of the clock do not move."""
    return float(psutil.Process(pid).create_time() - psutil.boot_time())


def is_running(pid: int, born: float) -> bool:
    try:
        return abs(birth(pid) - born) < 2 and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
