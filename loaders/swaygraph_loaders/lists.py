"""Users or pairs that a job is asked about. Their ids are read as a load would read them."""

import pandas as pd

from swaygraph.tables import Table
from swaygraph_loaders.checking import parse
from swaygraph_loaders.reading import Input, read


def read_users(source: Input) -> pd.DataFrame:
    """The column `user`, without repeats."""
    return parse(read(source, "users"), Table(users=("user",))).drop_duplicates()


def read_pairs(source: Input) -> pd.DataFrame:
    """The columns `user` and `item`, row for row."""
    return parse(read(source, "pairs"), Table(users=("user",), items=("item",)))
