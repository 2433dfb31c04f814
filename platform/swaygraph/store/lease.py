"""The one lease that every writer holds, so that two jobs never write at once."""

import os
import socket
import tempfile
import threading
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from operator import methodcaller
from pathlib import Path
from typing import Any, Self, TypeVar

from swaygraph.errors import BusyError, ServerError, SwaygraphError
from swaygraph.schema.interpretation import Interpretation
from swaygraph.schema.layout import InHome
from swaygraph.store import faults, footprint
from swaygraph.store.connection import FORMAT, Connection, Row, Transaction
from swaygraph.store.schema import Query
from swaygraph.utils import processes

T = TypeVar("T")

TTL_SECONDS = 120
_ACQUIRE_SECONDS = 10
_DELETIONS = 20_000


class Lease:
    """Held inside a `with` block. It expires `ttl` seconds after its holder was last heard from.

    The holder also locks a witness file in `folder`. Whoever can see that file need not wait for
    a dead holder's lease to expire.
    """

    def __init__(
        self,
        connection: Connection,
        ttl: float = TTL_SECONDS,
        folder: Path | None = None,
        only_removing: bool = False,
    ) -> None:
        self.connection = connection
        self._only_removing = only_removing
        self._ttl = ttl
        token = uuid.uuid4().hex
        self._claim = {"token": token, "ttl": int(ttl * 1000)}
        self._witness = (folder or Path(tempfile.gettempdir())) / _witness_name(token)
        self._released = threading.Event()

    def __enter__(self) -> Self:
        if not self._only_removing:
            # First, since the lease needs its constraint before it can be trusted.
            footprint.claim(self.connection)
        with ExitStack() as held:
            held.enter_context(processes.witnessed(self._witness))
            self._acquire()
            held.push(self._release)
            threading.Thread(target=self._keep_alive, daemon=True).start()
            self.connection.mark()  # again: another writer may just have made it
            if not self._only_removing:
                self._mark()
            self._held = held.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._held.__exit__(*failure)

    def write(self, work: Callable[[Transaction], T], same_nodes: bool = False) -> T:
        """Run `work` in one transaction, which commits only if the lease is still ours.

        `same_nodes` spares counting the users and items, for which Neo4j goes through every change.
        """

        def guarded(transaction: Transaction) -> T:
            if not transaction.row("lease/renew", **self._claim)["held"]:
                raise BusyError("This job stalled, and another has taken over. It wrote no more.")
            done = work(transaction)
            if not (same_nodes or self._only_removing or self.connection.schema.attached):
                transaction.run("footprint/count")
            return done

        # The timeout frees the lease's lock if we freeze in the middle of a transaction.
        return self.connection.write(guarded, timeout=self._ttl)

    def run(self, query: Query, /, **parameters: Any) -> None:
        self.write(methodcaller("run", query, **parameters))

    def delete_all(self, query: Query, /, **parameters: Any) -> int:
        """Repeat a query that deletes up to $limit things until it finds fewer.

        Counts the nodes that are gone or, if it deletes none, the relationships.
        """
        delete = methodcaller("run", query, limit=_DELETIONS, **parameters)
        total, deleted = 0, _DELETIONS
        while deleted >= _DELETIONS:
            counts = self.write(delete)
            deleted = counts.nodes_deleted or counts.relationships_deleted
            total += deleted
        return total

    def _mark(self) -> None:
        schema = self.connection.schema
        kinds, mapping = schema.interpretation.actions, schema.mapping
        if schema.interpretation == Interpretation():
            mapping = mapping.model_copy(update={"interpretation": None})
        self.run(
            "graph/mark",
            format=FORMAT,
            mapping=mapping.model_dump_json(exclude_defaults=True),
            properties=list(mapping.properties()),
            answers=kinds.answers() if kinds else None,
            undoes=list(kinds.undoes) if kinds else None,
        )

    def _acquire(self) -> None:
        me = {"host": socket.gethostname(), "pid": os.getpid(), "witness": str(self._witness)}
        dead = next(filter(_has_died, self.connection.rows("lease/holder")), None)
        claim = {**self._claim, **me, "deadToken": dead and dead["token"]}
        try:
            held = self.connection.write(
                methodcaller("row", "lease/acquire", **claim), _ACQUIRE_SECONDS
            )["held"]
        except ServerError as error:
            if not faults.timed_out(error):
                raise
            held = False
        if not held:
            self._witness.unlink()
            other = current_writer(self.connection) or "another job"
            raise BusyError(f"The graph is being written by {other}. Try again when it is done.")
        if dead:
            with suppress(OSError):
                Path(dead["witness"]).unlink()

    def _release(self, kind: object, error: BaseException | None, trace: object) -> None:
        """Where the server cannot be told, the witness stays, to show that we are gone."""
        self._released.set()
        if not faults.unreachable(error):
            with suppress(ServerError):
                release = methodcaller("run", "lease/release", **self._claim)
                self.connection.write(release, _ACQUIRE_SECONDS)
                self._witness.unlink(missing_ok=True)

    def _keep_alive(self) -> None:
        while not self._released.wait(self._ttl / 4):
            # The job's next write reports whatever went wrong here.
            with suppress(SwaygraphError):
                self.write(lambda _: None)


def current_writer(connection: Connection, token: str | None = None) -> str | None:
    """Who holds the lease, unless they are known to be dead or have another token than this."""
    for holder in connection.rows("lease/holder"):
        if token in (None, holder["token"]) and not (holder["expired"] or _has_died(holder)):
            return f"process {holder['pid']} on {holder['host']}"
    return None


def _witness_name(token: str) -> str:
    return InHome.WITNESSES.replace("*", token)


def _has_died(holder: Row) -> bool:
    witness = Path(holder["witness"])
    # The path comes from the graph, so only a file that a holder would have made is touched.
    return witness.name == _witness_name(holder["token"]) and processes.has_left(witness)
