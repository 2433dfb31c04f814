"""Users or pairs that a job is asked about. Their ids are read as a load would read them."""

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.sources import LISTS
from swaygraph.schema.tables import Table
from swaygraph.settings import Settings, read_settings
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.options import LiteralIds
from swaygraph_loaders.readers.reading import Input
from swaygraph_loaders.validation.checking import parse_all
from swaygraph_loaders.validation.ids import warn_of_spoilt_ids


def read_users(
    source: Input, literal_ids: LiteralIds | None = None, settings: Settings | None = None
) -> pd.DataFrame:
    """The column `user`, without repeats. `settings` are by default those of swaygraph.toml."""
    return read_list(source, Table(("user",)), literal_ids, settings).drop_duplicates()


def read_pairs(
    source: Input, literal_ids: LiteralIds | None = None, settings: Settings | None = None
) -> pd.DataFrame:
    """The columns `user` and `item`, row for row."""
    return read_list(source, Table(("user",), ("item",)), literal_ids, settings)


def read_scores(source: Input, settings: Settings | None = None) -> pd.DataFrame:
    """The columns `user`, `item` and `score`, and `cutoff` if it is there, row for row."""
    table = Table(("user",), ("item",), {"score": "number"}, {"cutoff": "time"})
    return read_list(source, table, None, settings)


def read_list(
    source: Input, table: Table, literal: LiteralIds | None, settings: Settings | None
) -> pd.DataFrame:
    settings = None if isinstance(source, pd.DataFrame) else settings or read_settings()
    # A skipped row could be somebody who asked to be erased.
    reading = Reading(settings, {"literal_ids": literal, "skip_invalid": False})
    try:
        rows = parse_all(source, LISTS, table, reading).rows
    except InputError as error:
        advice = f"\nFor a list, such options go in swaygraph.toml, under [sources.{LISTS}]."
        raise InputError(f"{error}{advice if ' --' in str(error) else ''}") from error
    if settings:
        warn_of_spoilt_ids(pd.Index(rows["user"].unique()), "listed users")
    return rows
