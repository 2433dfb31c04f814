"""Finding out what a server allows, without changing it."""

from contextlib import suppress

from swaygraph.errors import ServerError
from swaygraph.store import faults
from swaygraph.store.connection import Connection, Transaction

_SECONDS = 30


class _RollBack(Exception):
    pass


def gds_version(connection: Connection) -> str | None:
    """None where the server has no Graph Data Science plugin that this login may use."""
    try:
        return str(connection.row("graph/gds_version")["gds"])
    except ServerError as error:
        if faults.declined(error):
            return None
        raise


def try_writing(connection: Connection) -> None:
    """Raises ServerError unless this login may write data and, on a new graph, constraints."""
    new = connection.graph_id() is None
    for query in ["doctor/write", *(["schema/unique_lease"] if new else [])]:

        def attempt(transaction: Transaction, query: str = query) -> None:
            transaction.run(query)
            raise _RollBack

        with suppress(_RollBack):
            connection.write(attempt, _SECONDS)
