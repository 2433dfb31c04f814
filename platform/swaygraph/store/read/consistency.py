"""Reads of many pages that see all of a load or none of it, without taking the lease."""

import time
from collections.abc import Callable
from typing import NamedTuple

from swaygraph.errors import BusyError
from swaygraph.store.connection import Connection, T
from swaygraph.store.lease import Lease, current_writer
from swaygraph.utils.progress import log

_ATTEMPTS = 5
_POLL_SECONDS = 0.2


class LastLoad(NamedTuple):
    """`loading` while it is incomplete. `loader` is the token of its lease."""

    id: str | None
    loading: bool
    loader: str | None


def last_load(connection: Connection) -> LastLoad:
    return LastLoad(**connection.row("graph/last_load"))


def mark_load(lease: Lease, name: str, loading: bool) -> None:
    lease.run("graph/mark_load", id=name, loading=loading)


def between_loads(connection: Connection, read: Callable[[], T]) -> T:
    """Wait for a load that is under way, and read again if another began meanwhile."""
    for _ in range(_ATTEMPTS):
        before = _at_rest(connection)
        try:
            found = read()
        except Exception:
            # Pages that do not fit together can fail in any way.
            if last_load(connection) == before:
                raise
        else:
            if last_load(connection) == before:
                return found
            del found
        log.info("A load changed the graph while it was read, so it is read again")
    raise BusyError("Loads keep changing the graph while it is read. Try again when they are done.")


def _at_rest(connection: Connection) -> LastLoad:
    said = False
    while True:
        load = last_load(connection)
        loader = load.loader if load.loading else None
        if not (writer := loader and current_writer(connection, loader)):
            return load
        if not said:
            log.info("Waiting for the load by %s", writer)
            said = True
        time.sleep(_POLL_SECONDS)
