"""Reading and checking a file of actions, beside the usual way with pandas.

python -m benchmarks.reading [ROWS]

Each way runs in a process of its own, so that its peak memory can be told. No server is needed.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from swaygraph_loaders.validation.checking import check_tables


def write_actions(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    users, items = rng.integers(0, rows // 20, (2, rows))
    seconds = pa.array(rng.integers(1_600_000_000, 1_700_000_000, rows), pa.timestamp("s", "UTC"))
    csv.write_csv(pa.table({"user": users, "item": items, "time": seconds}), path)


def ours(path: Path) -> int:
    return len(check_tables({"actions": path})["actions"].rows)


def usual(path: Path) -> int:
    rows = pd.read_csv(path, dtype="str", keep_default_na=False)
    rows["time"] = pd.to_datetime(rows["time"], format="ISO8601", utc=True)
    return len(rows.drop_duplicates(keep="last"))


def measure(way: Callable[[Path], int], path: Path) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    rows = way(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30
    return f"{way.__name__}: {rows:,} rows, {wall:.1f} s, {cpu:.1f} s of CPU, {peak:.1f} GiB"


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "actions.csv")
        pool.submit(write_actions, path, int(sys.argv[1]) if sys.argv[1:] else 10_000_000).result()
        for way in (ours, usual):
            print(pool.submit(measure, way, path).result())
