"""Users or pairs that a job is asked about. Their ids are read as a load would read them."""

import re

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.tables import Table
from swaygraph_loaders.options import LiteralIds, ReadOptions
from swaygraph_loaders.readers.headers import WantedTable
from swaygraph_loaders.readers.reading import Input
from swaygraph_loaders.validation.checking import parse_all


def read_users(source: Input, literal_ids: LiteralIds | None = None) -> pd.DataFrame:
    """The column `user`, without repeats."""
    return _read(source, "users", Table(users=("user",)), literal_ids).drop_duplicates()


def read_pairs(source: Input, literal_ids: LiteralIds | None = None) -> pd.DataFrame:
    """The columns `user` and `item`, row for row."""
    return _read(source, "pairs", Table(users=("user",), items=("item",)), literal_ids)


def _read(source: Input, name: str, table: Table, literal_ids: LiteralIds | None) -> pd.DataFrame:
    try:
        return parse_all(
            source, WantedTable(name, table, ReadOptions(literal_ids=literal_ids))
        ).rows
    except InputError as error:
        if not re.search(r" --[a-z]", str(error)):
            raise
        raise InputError(
            f"{error}\nOnly `load` takes those flags. "
            f"Save this list as UTF-8 CSV, with the header {','.join(table.ids)} on line 1."
        ) from error
