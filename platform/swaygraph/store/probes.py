"""Finding out what a server allows, without changing it."""

from contextlib import suppress

from swaygraph.store.connection import Connection, Transaction

_SECONDS = 30


class _RollBack(Exception):
    pass


def try_writing(connection: Connection) -> None:
    """Raises ServerError unless this login may write data and, on a new graph, constraints."""
    new = connection.graph_id() is None
    for query in ["doctor/write", *(["schema/unique_lease"] if new else [])]:

        def attempt(transaction: Transaction, query: str = query) -> None:
            transaction.run(query)
            raise _RollBack

        with suppress(_RollBack):
            connection.write(attempt, _SECONDS)
