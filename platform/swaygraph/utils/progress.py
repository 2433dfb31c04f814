"""Progress of long steps, as log records: the library itself never prints."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

log = logging.getLogger("swaygraph")

T = TypeVar("T")
_SECONDS_BETWEEN_REPORTS = 5


def track(steps: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps, and say every few seconds how far they have come."""
    if isinstance(steps, Sized):
        total = len(steps)
    reported = time.monotonic()
    for done, step in enumerate(steps):
        if total and time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            log.info("  %s: %.0f%%", doing, 100 * done / total)
            reported = time.monotonic()
        yield step
