"""What the benchmarks share."""

import math
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import networkx as nx
import pandas as pd
import psutil

from swaygraph.utils.arrays import Ints
from swaygraph_jobs import Swaygraph


@contextmanager
def scratch_graph() -> Iterator[Swaygraph]:
    """An empty home with a private server, whatever the environment says."""
    with tempfile.TemporaryDirectory() as folder, Swaygraph(Path(folder), neo4j_uri="") as graph:
        try:
            yield graph
        finally:
            graph.db_stop()


def louvain(first: Ints, second: Ints) -> pd.Series:
    """In place of GDS, where a benchmark needs no server."""
    found = nx.community.louvain_communities(nx.Graph(zip(first, second, strict=True)), seed=0)
    return pd.Series({user: label for label, users in enumerate(found) for user in users})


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
    """The most resident memory that a home's server and this process's children held together.

    With `own`, this process counts too.
    """

    def __init__(self, graph: Swaygraph, own: bool = False) -> None:
        self._graph = graph
        self._own = own
        self._samples: list[tuple[float, float]] = []
        self._done = threading.Event()

    def __enter__(self) -> "PeakMemory":
        self.began = time.time()
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.ended = time.time()
        self._done.set()

    @property
    def gibibytes(self) -> float:
        return self.between(self.began, math.inf)

    def between(self, start: float, end: float) -> float:
        return max((size for at, size in self._samples if start <= at <= end), default=math.nan)

    def _watch(self) -> None:
        while True:
            with suppress(psutil.NoSuchProcess):
                me = psutil.Process()
                watched = {*me.children(recursive=True), *[me] * self._own}
                if launch := self._graph._workspace.server.running():
                    watched.add(psutil.Process(launch.pid))
                total = sum(process.memory_info().rss for process in watched)
                self._samples.append((time.time(), total / 2**30))
            if self._done.wait(0.2):
                return
