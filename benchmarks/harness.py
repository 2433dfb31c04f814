"""What the benchmarks share."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from swaygraph_jobs import Swaygraph


@contextmanager
def scratch_graph() -> Iterator[Swaygraph]:
    """An empty home with a private server, whatever the environment says."""
    with tempfile.TemporaryDirectory() as folder, Swaygraph(Path(folder), neo4j_uri="") as graph:
        try:
            yield graph
        finally:
            graph.db_stop()


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def tables_in(folder: Path) -> dict[str, Path]:
    """The files in a folder that are named after a table, like friends.csv or actions.csv.gz."""
    names = ("friends", "follows", "actions", "items", "users")
    return {name: path for name in names for path in folder.glob(f"{name}.csv*")}


def data_set(name: str) -> dict[str, Path]:
    if not os.environ.get("SWAYGRAPH_DATA"):
        raise SystemExit("Set SWAYGRAPH_DATA to the folder of public data sets.")
    return tables_in(Path(os.environ["SWAYGRAPH_DATA"], name))


class PeakMemory:
    """The most resident memory that a home's server and this process's children held together."""

    def __init__(self, graph: Swaygraph) -> None:
        self.gibibytes = 0.0
        self._graph = graph
        self._done = threading.Event()

    def __enter__(self) -> "PeakMemory":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _watch(self) -> None:
        while not self._done.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                watched = set(psutil.Process().children(recursive=True))
                if launch := self._graph.server.running():
                    watched.add(psutil.Process(launch.pid))
                total = sum(process.memory_info().rss for process in watched)
                self.gibibytes = max(self.gibibytes, total / 2**30)
