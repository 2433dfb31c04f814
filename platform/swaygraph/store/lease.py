"""The one lease that every writer holds, so that two jobs never write at once."""

import os
import socket
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller
from typing import Any, Self, TypeVar

import swaygraph_cypher
from swaygraph import processes
from swaygraph.errors import BusyError, ServerError, SwaygraphError
from swaygraph.store.connection import FORMAT, Connection, Transaction

T = TypeVar("T")

TTL_SECONDS = 120
_ACQUIRE_SECONDS = 10


class Lease:
    """Held inside a `with` block. It expires `ttl` seconds after its holder was last heard from."""

    def __init__(self, connection: Connection, ttl: float = TTL_SECONDS) -> None:
        self.connection = connection
        self._ttl = ttl
        self._claim = {"token": uuid.uuid4().hex, "ttl": int(ttl * 1000)}
        self._released = threading.Event()

    def __enter__(self) -> Self:
        if self.connection.graph_id() is None:
            # The lease needs its constraint before it can be trusted.
            for name in swaygraph_cypher.names("schema"):
                self.connection.write(methodcaller("run", f"schema/{name}"), timeout=3600)
        self._acquire()
        threading.Thread(target=self._keep_alive, daemon=True).start()
        self.run("graph/mark", format=FORMAT)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._released.set()
        # If this fails, the lease runs out by itself.
        with suppress(ServerError):
            release = methodcaller("run", "lease/release", **self._claim)
            self.connection.write(release, _ACQUIRE_SECONDS)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction, which commits only if the lease is still ours."""

        def guarded(transaction: Transaction) -> T:
            if not transaction.row("lease/renew", **self._claim)["held"]:
                raise BusyError("This job stalled, and another has taken over. It wrote no more.")
            return work(transaction)

        # The timeout frees the lease's lock if we freeze in the middle of a transaction.
        return self.connection.write(guarded, timeout=self._ttl)

    def run(self, query: str, /, **parameters: Any) -> None:
        self.write(methodcaller("run", query, **parameters))

    def _acquire(self) -> None:
        host, pid = socket.gethostname(), os.getpid()
        me = {"host": host, "pid": pid, "born": processes.birth(pid)}
        holder, dead_token = "another job", None
        for other in self.connection.rows("lease/holder"):
            holder = f"process {other['pid']} on {other['host']}"
            if other["host"] == host and not processes.is_running(other["pid"], other["born"]):
                dead_token = other["token"]
        acquire = methodcaller("row", "lease/acquire", deadToken=dead_token, **self._claim, **me)
        try:
            held = self.connection.write(acquire, _ACQUIRE_SECONDS)["held"]
        except ServerError as error:
            code = getattr(error.__cause__, "code", "")
            if "LockClientStopped" not in code and "TransactionTimedOut" not in code:
                raise
            held = False
        if not held:
            raise BusyError(f"The graph is being written by {holder}. Try again when it is done.")

    def _keep_alive(self) -> None:
        while not self._released.wait(self._ttl / 4):
            # The job's next write reports whatever went wrong here.
            with suppress(SwaygraphError):
                self.write(lambda _: None)
