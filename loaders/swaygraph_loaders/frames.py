"""A snapshot straight from files or DataFrames, for notebooks and model tests."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from pydantic import ValidationError

from swaygraph.errors import InputError
from swaygraph.history.records import Records
from swaygraph.schema.interpretation import Interpretation
from swaygraph.schema.tables import TABLES
from swaygraph.settings import describe
from swaygraph.snapshot import InMemorySource, Louvain, Snapshot
from swaygraph.times import Time, parse_time
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.readers.reading import Input
from swaygraph_loaders.validation.checking import check_tables


def snapshot_of(
    *,
    as_of: Time | None = None,
    communities: Mapping[str, int] | pd.Series | None = None,
    louvain: Louvain | None = None,
    settings: Mapping[str, Any] | None = None,
    **inputs: Input | None,
) -> Snapshot:
    """Takes the same tables as `load`. Models that use communities need them, or `louvain`.

    `settings` has the sections `actions`, `attributes` and `ties` of swaygraph.toml.
    """
    if unknown := inputs.keys() - TABLES.keys():
        raise InputError(f"There is no table {min(unknown)!r}. There are: {', '.join(TABLES)}.")
    try:
        interpretation = Interpretation.model_validate(settings or {})
    except ValidationError as error:
        raise InputError(f"Bad setting: {describe(error)}") from None
    reading = Reading(flags={"attributes": dict(interpretation.attributes)})
    tables = {name: checked.rows for name, checked in check_tables(inputs, reading).items()}
    if communities is not None:
        labels = pd.Series(communities, dtype="int64")
        communities = labels.set_axis(labels.index.astype("str"))
    source = InMemorySource(Records.from_tables(tables, interpretation), louvain)
    return Snapshot(source, None if as_of is None else parse_time(as_of), communities)
