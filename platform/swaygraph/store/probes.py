"""Finding out what a server allows and holds, without changing it."""

from contextlib import suppress
from typing import NamedTuple

from swaygraph.errors import ServerError
from swaygraph.store import faults
from swaygraph.store.connection import Connection, Transaction

_SECONDS = 30


class _RollBack(Exception):
    pass


class GraphSize(NamedTuple):
    users: int
    actions: int
    friends: int
    follows: int

    @property
    def arcs(self) -> int:
        return 2 * self.friends + self.follows


class Overlap(NamedTuple):
    """How many users have ties, how many have actions, and how many have both."""

    tied: int
    acting: int
    both: int


def graph_size(connection: Connection) -> GraphSize:
    return GraphSize(**connection.row("doctor/sizes"))


def stored_overlap(connection: Connection) -> Overlap:
    return Overlap(**connection.row("stored/overlap"))


def edge_count(connection: Connection) -> int:
    return int(connection.row("stored/edge_count")["edges"])


def dated_and_linked(connection: Connection) -> tuple[bool, bool]:
    """Whether any action has a time, and whether any user has both ties and actions."""
    found = connection.row("doctor/data")
    return found["dated"], found["linked"]


def louvain_heap(connection: Connection) -> tuple[int, int]:
    """The bytes that GDS expects to need, and those that the server has."""
    size = graph_size(connection)
    found = connection.row("doctor/heap", users=size.users + 1, arcs=size.arcs)
    return found["needed"], found["heap"]


def is_empty(connection: Connection) -> bool:
    """Our mark and lease aside."""
    return bool(connection.row("graph/is_empty")["empty"])


def is_untouched(connection: Connection) -> bool:
    """Whether nobody has added a node, an index or a login."""
    return not (
        len(connection.rows("graph/logins")) > 1
        or connection.rows("graph/their_indexes")
        or connection.row("graph/has_nodes")["found"]
    )


def neo4j_version(connection: Connection) -> str:
    return str(connection.row("graph/versions")["neo4j"])


def gds_version(connection: Connection) -> str | None:
    """None where the server has no Graph Data Science plugin that this login may use."""
    try:
        return str(connection.row("graph/gds_version")["gds"])
    except ServerError as error:
        if faults.declined(error):
            return None
        raise


def try_writing(connection: Connection) -> None:
    """Raises ServerError unless this login may write data and, on a new graph, its schema."""
    mark = connection.mark()
    schema = ["schema/unique_run", "schema/index_probability"] if not mark or mark.cleaned else []
    for query in ["doctor/write", *schema]:

        def attempt(transaction: Transaction, query: str = query) -> None:
            transaction.run(query)
            raise _RollBack

        with suppress(_RollBack):
            connection.write(attempt, _SECONDS)
