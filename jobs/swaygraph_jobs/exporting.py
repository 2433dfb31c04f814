"""Results as files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from swaygraph.errors import InputError
from swaygraph.files import atomically

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"(?s)[=+\-@\t\r].*"
_NUMBER = r"[+-]?\d+(?:\.\d+)?"


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path, whose file becomes `path` once it is whole."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a plain file. Give a file's name to --out.")
    with atomically(path.resolve()) as draft:
        yield draft


def write_table(rows: "pd.DataFrame", path: Path) -> None:
    """Parquet if the name ends in .parquet, and otherwise CSV, compressed if the name says so."""
    with output_file(path) as draft:
        if path.suffix == ".parquet":
            rows.to_parquet(draft, index=False)
        else:
            for_spreadsheets(rows).to_csv(draft, index=False)


def for_spreadsheets(rows: "pd.DataFrame") -> "pd.DataFrame":
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = rows.copy()
    for name in rows.select_dtypes(include=["object", "string"]):
        text = rows[name].astype("str")
        risky = text.str.fullmatch(_FORMULA) & ~text.str.fullmatch(_NUMBER)
        safe[name] = text.mask(risky, "'" + text)
    return safe


def from_spreadsheets(text: "pd.Series") -> "pd.Series":
    """Take off the apostrophes that `for_spreadsheets` puts on."""
    bare = text.str.removeprefix("'")
    return text.mask(bare.str.fullmatch(_FORMULA), bare)


def as_spreadsheet_cell(value: object) -> object:
    """`for_spreadsheets`, for one value."""
    if isinstance(value, str) and re.match(_FORMULA, value) and not re.fullmatch(_NUMBER, value):
        return f"'{value}"
    return value
