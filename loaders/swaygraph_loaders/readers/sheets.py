"""Rows as a file or a DataFrame has them, before any check."""

from dataclasses import dataclass, field

import pandas as pd

from swaygraph.errors import InputError


class InvalidRows(InputError):
    """Some rows are at fault, and the others could be loaded."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """`rows` is indexed by the number of the line or row, which `unit` names.

    `malformed` gives, for each cause, the numbers of rows that could not be split into cells.
    `escaped` says that an apostrophe may guard a formula, as in the CSV files that we write.
    """

    name: str
    rows: pd.DataFrame
    unit: str = "line"
    malformed: dict[str, list[int]] = field(default_factory=dict)
    escaped: bool = False
