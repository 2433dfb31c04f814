"""Parsers for each kind of column. Each gives null for a cell that it cannot read."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from swaygraph.errors import InputError
from swaygraph.tables import TAG_SEPARATOR, Kind

MAX_ID_LENGTH = 2_000  # at four bytes each, still within the 8,164 that Neo4j can index

YES = ["yes", "going", "attending", "attended", "accepted", "confirmed"]
NO = ["no", "declined", "cancelled", "canceled"]
_STATUSES = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1"], True)
_FLAGS |= dict.fromkeys(["false", "f", "no", "n", "0"], False)

_DATE = r"\d{4}-\d\d-\d\d"
_CLOCK = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?"
_OFFSET = r" ?(?:Z|[+-]\d\d(?::?\d\d)?)"


class Parser(NamedTuple):
    parse: Callable[[pd.Series], pd.Series]
    expected: str


def tidy(cells: pd.Series) -> pd.Series:
    """Trimmed text with null for blank. Datetimes stay as they are."""
    if types.is_datetime64_any_dtype(cells):
        return cells
    if types.is_float_dtype(cells) and (cells.dropna() % 1 == 0).all():
        # pandas turns a column of integers into floats when one is missing.
        if (cells.abs() >= 2.0 ** (24 if cells.dtype.itemsize == 4 else 53)).any():
            raise InputError(
                f"The column {cells.name!r} holds floats too large to have kept all their digits. "
                "Give it as strings or integers."
            )
        cells = cells.astype("Int64")
    if types.is_object_dtype(cells):
        cells = cells.map(_joined, na_action="ignore")
    text = cells.astype("str").str.strip()
    return text.mask(text == "")


def _joined(cell: Any) -> str:
    return TAG_SEPARATOR.join(map(str, cell)) if types.is_list_like(cell) else str(cell)


def _text(cells: pd.Series) -> pd.Series:
    return cells.astype("str")


def _id(cells: pd.Series) -> pd.Series:
    text = _text(cells)
    return text.where(text.str.len() <= MAX_ID_LENGTH)


def _tags(cells: pd.Series) -> pd.Series:
    return _text(cells).str.replace(r"\s*[|;,][\s|;,]*", TAG_SEPARATOR, regex=True).str.strip("|")


def _time(cells: pd.Series) -> pd.Series:
    if not types.is_datetime64_any_dtype(cells):
        # pandas would also take "2024" or "now" for a time.
        cells = cells.where(cells.str.fullmatch(f"{_DATE}(?:{_CLOCK}(?:{_OFFSET})?)?"))
    moments = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
    millis = moments.dt.tz_localize(None).to_numpy("datetime64[ms]").astype(np.int64)
    return pd.Series(millis, cells.index, dtype="Int64").where(moments.notna())


def _number(limit: float, cells: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(_text(cells), errors="coerce").astype(float)
    return numbers.where(numbers.abs() <= limit)


def _one_of(meanings: dict[str, bool], cells: pd.Series) -> pd.Series:
    return _text(cells).str.lower().map(meanings).astype("boolean")


PARSERS: dict[Kind, Parser] = {
    "id": Parser(_id, f"an id of at most {MAX_ID_LENGTH} characters"),
    "text": Parser(_text, "text"),
    "tags": Parser(_tags, "tags"),
    "time": Parser(_time, "an ISO 8601 time, like 2024-05-01T10:00:00Z or 2024-05-01"),
    "number": Parser(partial(_number, 1e300), "a number"),
    "latitude": Parser(partial(_number, 90), "a number from -90 to 90"),
    "longitude": Parser(partial(_number, 180), "a number from -180 to 180"),
    "flag": Parser(partial(_one_of, _FLAGS), "true or false"),
    "status": Parser(partial(_one_of, _STATUSES), f"one of {', '.join(_STATUSES)}"),
}
