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
    found = pd.DataFrame(rows, columns=["node", *(ATTRIBUTE + n for n in names)], dtype=object)
    text = found.set_index("node").map(str, na_action="ignore").astype("str")
    return text.mask(text == "").reindex(nodes).reset_index(drop=True)


def as_stored(text: Any) -> str | float | None:
    """A number, if that reads back as the same text; so 007 stays as it is. None if missing."""
    if not isinstance(text, str):
        return None
    if not _NUMBER.fullmatch(text):
        return text
    number = float(text) if "." in text else int(text)
    return number if str(number) == text else text
