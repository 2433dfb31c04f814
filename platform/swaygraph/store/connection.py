"""A connection to one Neo4j database, through which every query passes."""

import re
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Self, TypeVar

import neo4j
from neo4j import exceptions

from swaygraph.errors import InputError
from swaygraph.schema.mapping import RESULT_PROPERTIES, GraphMapping
from swaygraph.store import faults
from swaygraph.store.schema import Query, Schema
from swaygraph.times import Duration
from swaygraph.utils.manifests import require_known_format

FORMAT = 2

_BOLT_URI = re.compile(
    r"(neo4j|bolt)(\+s|\+ssc)?://(\[[\w:.%]+\]|[\w.-]*)(:\d{1,5})?([/?].*)?", re.I
)
# The first that can leave out notifications, and the first with unions of types in Cypher.
_OLDEST, _OLDEST_TO_ATTACH = (5, 7), (5, 11)
_METADATA = {"app": "swaygraph"}

T = TypeVar("T")
Row = dict[str, Any]
Statement = tuple[str, dict[str, Any]]  # a query and its parameters


class Address(NamedTuple):
    uri: str
    username: str
    password: str
    database: str | None = None

    def __repr__(self) -> str:
        # Neither the password nor one that somebody put into the URI.
        scheme, _, place = self.uri.partition("://")
        database = f"database {self.database}" if self.database else "default database"
        return f"{scheme}://{place.rpartition('@')[2]} ({database})"


class Mark(NamedTuple):
    """What the graph says of itself, once swaygraph has written to it.

    Only the `properties` are ours. One that a later version writes may be the owner's until then.
    """

    id: str
    format: int
    mapping: GraphMapping
    cleaned: bool
    properties: list[str]


class Transaction:
    """Runs .cypher files by name."""

    def __init__(self, transaction: neo4j.ManagedTransaction, schema: Schema) -> None:
        self._transaction = transaction
        self._schema = schema

    def result(self, query: Query, /, **parameters: Any) -> neo4j.Result:
        schema = self._schema
        return self._transaction.run(schema.query(query), schema.parameters | parameters)

    def rows(self, query: Query, /, **parameters: Any) -> list[Row]:
        return [dict(record) for record in self.result(query, **parameters)]

    def row(self, query: Query, /, **parameters: Any) -> Row:
        (only,) = self.rows(query, **parameters)
        return only

    def run(self, query: Query, /, **parameters: Any) -> neo4j.SummaryCounters:
        return self.result(query, **parameters).consume().counters


class Connection:
    """What `mapping` leaves unsaid is taken from the one that the graph was written with.

    `spare` gives the address of a server with GDS, for when this one has none. The private
    server has no spare. `stale_after` is the setting, which decides what has closed by now.
    """

    def __init__(
        self,
        address: Address,
        mapping: GraphMapping | None = None,
        spare: Callable[[], Address] | None = None,
        stale_after: Duration = "3d",
    ) -> None:
        self.address = address
        self.schema = Schema(mapping)
        self.spare = spare
        self.stale_after = stale_after
        if not _BOLT_URI.fullmatch(address.uri.strip()):
            raise InputError(faults.BAD_URI)
        with self.explained():
            self.driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password),
                user_agent="swaygraph",
                telemetry_disabled=True,
                max_transaction_retry_time=15,
            )
            try:
                self._require_recent_server()
                if mark := self._read_mark():
                    self.schema = Schema(self.schema.mapping.or_else(mark.mapping))
                self.mark()
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.driver.close()

    def graph_id(self) -> str | None:
        """What tells this graph from all others, once swaygraph has written to it."""
        return mark.id if (mark := self._read_mark()) else None

    def mark(self) -> Mark | None:
        """Refuses a graph that holds what was written under other names than ours."""
        if mark := self._read_mark():
            mappings = self.schema.mapping, mark.mapping
            ours, written = (m.footprint(mark.properties, mark.cleaned) for m in mappings)
            for setting in (name for name in ours if ours[name] != written[name]):
                was = f"{setting} = {written[setting]!r}" if written[setting] else "no [attach]"
                flag = " --forget-opt-outs" * (setting in mark.mapping.footprint(lasting_only=True))
                raise InputError(
                    f"swaygraph has written to this graph with {was}. Set that again in "
                    f"swaygraph.toml, or first run `swaygraph clean{flag}`."
                )
        return mark

    def blank(self, label: str) -> dict[str, None]:
        """A null for each property of ours on users or items. `SET node +=` it to remove them."""
        mark, name = self._read_mark(), self.schema.mapping.name
        return {name(p): None for p in RESULT_PROPERTIES[label] if mark and p in mark.properties}

    def rows(self, query: Query, /, **parameters: Any) -> list[Row]:
        return self.read(lambda transaction: transaction.rows(query, **parameters))

    def row(self, query: Query, /, **parameters: Any) -> Row:
        return self.read(lambda transaction: transaction.row(query, **parameters))

    def quick_row(self, query: Query, /, **parameters: Any) -> Row:
        """As `row`, in one round trip and not three, unless it has to be tried again."""
        text = neo4j.Query(self.schema.query(query), metadata=_METADATA)
        with suppress(exceptions.Neo4jError, exceptions.DriverError), self.session() as session:
            return dict(session.run(text, self.schema.parameters | parameters).single(strict=True))
        return self.row(query, **parameters)

    def read(self, work: Callable[[Transaction], T]) -> T:
        with self.explained(), self.session() as session:
            return session.execute_read(self._managed(work, None))

    def write(self, work: Callable[[Transaction], T], timeout: float) -> T:
        """Jobs write through a Lease, which guards this. `work` may be run again after a fault."""
        with self.explained(), self.session() as session:
            return session.execute_write(self._managed(work, timeout))

    @contextmanager
    def session(self) -> Iterator[neo4j.Session]:
        with self.driver.session(
            database=self.address.database,
            # Shared bookmarks let a read on a cluster see the writes before it.
            bookmark_manager=self.driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
            default_access_mode=neo4j.READ_ACCESS,
        ) as session:
            try:
                yield session
            except (KeyboardInterrupt, SystemExit):
                # The driver would wait for the query to end, so as to roll it back. Told that it
                # was cancelled, it hangs up instead, and the server stops the query.
                session.__exit__(CancelledError, None, None)  # type: ignore[no-untyped-call]
                raise

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's exceptions into ones that say which server, and what to check."""
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise faults.explanation(error, f"Neo4j at {self.address}") from error

    def _require_recent_server(self) -> None:
        agent = self.driver.get_server_info().agent  # like Neo4j/5.26.30, or Neo4j/2026.01.3
        oldest = _OLDEST_TO_ATTACH if self.schema.attached else _OLDEST
        if is_older(agent.partition("/")[2], oldest):
            raise InputError(f"The server at {self.address} is {agent}. {faults.TOO_OLD}")

    def _read_mark(self) -> Mark | None:
        for row in self.rows("graph/read"):
            require_known_format("The graph", row["format"], FORMAT)
            mapping = GraphMapping.model_validate_json(row["mapping"], context=row["properties"])
            return Mark(**row)._replace(mapping=mapping)
        return None

    def _managed(
        self, work: Callable[[Transaction], T], timeout: float | None
    ) -> Callable[[neo4j.ManagedTransaction], T]:
        @neo4j.unit_of_work(metadata=_METADATA, timeout=timeout)
        def managed(transaction: neo4j.ManagedTransaction) -> T:
            return work(Transaction(transaction, self.schema))

        return managed


Reader = Connection | Transaction


def is_older(version: str, than: tuple[int, int]) -> bool:
    return tuple(map(int, re.findall(r"\d+", version))) < than
