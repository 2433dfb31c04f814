"""Reading a subgraph from another process, as the job that asks for it would see it."""

from ipaddress import ip_address
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from swaygraph.history.history import History
from swaygraph.schema.mapping import GraphMapping
from swaygraph.store.connection import Address, Connection
from swaygraph.store.read.extract import GraphSource
from swaygraph.utils.arrays import Ints


class GraphReader(NamedTuple):
    """`left_out` is the job's own list: the graph's does not have tonight's bots yet."""

    address: Address
    mapping: GraphMapping | None
    left_out: pd.Index
    as_of: int
    bulk_hours: Ints | None = None

    @classmethod
    def of(cls, connection: Connection, left_out: pd.Index, as_of: int) -> Self:
        return cls(connection.address, connection.schema.mapping, left_out, as_of)

    def around(self, users: pd.Index) -> History:
        with Connection(self.address, self.mapping) as connection:
            records = GraphSource(connection, self.left_out).read_around(users.tolist())
        wider = records.history(self.as_of, self.bulk_hours)
        return wider.around(np.flatnonzero(wider.users.index.isin(users)))


def is_loopback(uri: str) -> bool:
    host = urlsplit(uri).hostname or "localhost"
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
