"""Work on several cores. numpy, torch and our kernels all let go of the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count

T = TypeVar("T")
R = TypeVar("R")

_MOST = 8  # each holds a block in memory, and beyond this they wait for the GIL
_cores = cache(cpu_count)  # those that this process may use, within a container's quota too


def available() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(_cores(), int(limit) if limit.isdigit() else _MOST), 1)


def mapped(work: Callable[[T], R], items: Iterable[T], threads: int | None = None) -> Iterator[R]:
    """Like `map`, working a few items ahead. The results never depend on the number of threads."""
    threads = threads or available()
    if max(threads, available()) == 1 or (isinstance(items, Sequence) and len(items) < 2):
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        begun: deque[Future[R]] = deque()
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


def each(work: Callable[[T], object], items: Iterable[T]) -> None:
    deque(mapped(work, items), maxlen=0)
