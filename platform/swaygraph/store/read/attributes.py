"""Declared attributes: properties of users and items, under their own names."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from swaygraph.schema.tables import ATTRIBUTE
from swaygraph.store.columns import BATCH, pages
from swaygraph.store.connection import Reader
from swaygraph.utils.arrays import Ints

_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")


def read_attributes(reader: Reader, names: Sequence[str], nodes: Ints) -> pd.DataFrame:
    """A column of text for each name, and a row for each node, in their order."""
    rows = [
        row
        for page in (pages(nodes, BATCH) if names else ())
        for row in reader.row("extract/attributes", nodes=page, names=list(names))["rows"]
    ]
    return pd.DataFrame(as_columns(rows, names, nodes.tolist()), dtype="str")


def as_columns(
    rows: list[list[Any]], names: Sequence[str], owners: list[Any]
) -> dict[str, list[str | None]]:
    """From rows of an owner and its values. An owner with no row has none."""
    found, blank = {row[0]: row[1:] for row in rows}, [None] * len(names)
    ordered = [found.get(owner, blank) for owner in owners]
    return {
        ATTRIBUTE + name: [None if row[at] in (None, "") else str(row[at]) for row in ordered]
        for at, name in enumerate(names)
    }


def as_stored(text: Any) -> str | float | None:
    """A number, if that reads back as the same text; so 007 stays as it is. None if missing."""
    if not isinstance(text, str):
        return None
    if not _NUMBER.fullmatch(text):
        return text
    number = float(text) if "." in text else int(text)
    return number if str(number) == text else text
