"""How much memory the private server gets, from the machine and from the store on disk."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

GIB = 2**30
# Enough for a million users, whose refresh needs the rest of 16 GiB.
_USUAL = 5 * GIB
_LEAST = 5 * GIB // 4
_HEAP_SHARE = 0.4
_ROOM_TO_GROW = 3  # the first publish about triples a store
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Sizes(NamedTuple):
    """In mebibytes."""

    heap: int
    page_cache: int


def sizes(machine: int, store: int) -> Sizes:
    """For a machine and a store of so many bytes. Most of the machine is left to the models."""
    allowed = max(_LEAST, min(machine // 3, _USUAL), machine // 5)
    total = min(allowed, max(_USUAL, _ROOM_TO_GROW * store)) // 2**20
    heap = round(total * _HEAP_SHARE)
    return Sizes(heap, total - heap)


def of_machine() -> int:
    """In bytes: all that there is, or a container's limit, which psutil does not see."""
    limits = [psutil.virtual_memory().total]
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(name).read_text()))
    return int(min(limits))
