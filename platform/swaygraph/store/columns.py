"""Tables cross Bolt as one list per column, which is many times faster than row by row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from swaygraph.store.connection import Row
from swaygraph.times import ALWAYS, NEVER
from swaygraph.utils import arrays
from swaygraph.utils.arrays import Array, Ints

BATCH = 20_000
MISSING_TIMES = {"always": ALWAYS, "never": NEVER}


def write_batches(length: int, size: int = BATCH) -> list[slice]:
    return arrays.batches(length, size)


def as_parameters(rows: pd.DataFrame) -> dict[str, list[Any]]:
    """A list per column, with None for each missing value."""
    return {name: pa.array(column).to_pylist() for name, column in rows.items()}


def as_arrays(columns: Row, **types: type) -> dict[str, Array]:
    """The lists in a query's one row. They hold integers, unless `types` says otherwise."""
    return {
        name: np.fromiter(values, types.get(name, np.int64), len(values))
        for name, values in columns.items()
    }


def pages(nodes: Ints, size: int) -> Iterator[list[int]]:
    """At least one page, so that an empty graph still gives its column names."""
    for page in write_batches(max(len(nodes), 1), size):
        yield nodes[page].tolist()
