"""Reads of many pages that see all of a load or none of it, without taking the lease."""

import time
from collections.abc import Callable

from swaygraph.errors import BusyError
from swaygraph.store.connection import Connection, Row, T
from swaygraph.store.lease import current_writer
from swaygraph.utils.progress import log

_ATTEMPTS = 5
_POLL_SECONDS = 0.2


def between_loads(connection: Connection, read: Callable[[], T]) -> T:
    """Wait for a load that is under way, and read again if another began meanwhile."""
    for _ in range(_ATTEMPTS):
        before = _at_rest(connection)
        try:
            found = read()
        except Exception:
            # Pages that do not fit together can fail in any way.
            if connection.row("graph/last_load") == before:
                raise
        else:
            if connection.row("graph/last_load") == before:
                return found
            del found
        log.info("A load changed the graph while it was read, so it is read again")
    raise BusyError("Loads keep changing the graph while it is read. Try again when they are done.")


def _at_rest(connection: Connection) -> Row:
    said = False
    while True:
        load = connection.row("graph/last_load")
        loader = load["loading"] and load["loader"]
        if not (writer := loader and current_writer(connection, loader)):
            return load
        if not said:
            log.info("Waiting for the load by %s", writer)
            said = True
        time.sleep(_POLL_SECONDS)
