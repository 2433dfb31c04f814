"""Cells of any type as text, and a parser for each kind of column but times.

Each parser gives null for a cell that it cannot read.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from swaygraph.schema.status_words import FLAGS, STATUSES
from swaygraph.schema.tables import MAX_ID_LENGTH, TAG_SEPARATOR, Kind
from swaygraph_loaders.options import ReadOptions
from swaygraph_loaders.readers.unpacking import MAX_FIELD_LENGTH

BRACKETED = r"\[.*\]|\{.*\}"

_NULL = r"\N"  # as PostgreSQL and MySQL write it
_MEMBER = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'|([^,\s][^,]*)""")
_SPREADSHEET_DIGITS = 15
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_GROUPED = {  # the marks between thousands, where a number shows that they are not decimal
    mark: rf"[+-]?\d{{1,3}}(?:{mark}\d{{3}})+(?:{after})"
    for mark, after in [(",", r",\d{3}|\.\d+"), (r"\.", r",\d+"), ("[ '\xa0\u202f]", r"[.,]\d+|")]
}
_THOUSANDS = r"[+-]?[1-9]\d{0,2},\d{3}"


class Parser(NamedTuple):
    parse: Callable[[pd.Series, ReadOptions], pd.Series]
    expected: str


def tidy(cells: pd.Series) -> pd.Series:
    """Trimmed text with null for blank. Datetimes stay as they are."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        cells = _from_arrow(cells)
    if types.is_datetime64_any_dtype(cells):
        return cells
    text = as_text(cells)
    trimmed = text.str.strip()
    # Most columns need no change, and are then not held twice.
    if not trimmed.equals(text):
        text = trimmed
    blank = (text == "") | (text == _NULL)
    return text.mask(blank) if blank.any() else text


def as_text(cells: pd.Series) -> pd.Series:
    # pandas turns a column of integers into floats when one is missing.
    if (
        types.is_float_dtype(cells)
        and ((cells % 1 == 0) & (cells.abs() < 2**63) | cells.isna()).all()
    ):
        cells = cells.astype("Int64")
    if types.is_integer_dtype(cells):
        return _series(pa.array(cells).cast(pa.large_string()), cells)
    if types.is_object_dtype(cells) and types.infer_dtype(cells) != "string":
        cells = cells.map(_spelled, na_action="ignore")
    return cells.astype("str")


def compact(rows: pd.DataFrame) -> pd.DataFrame:
    """Python's objects as text, which takes less memory. What text would hide stays as it is."""
    columns = [c if has_lost_digits(c) or has_lists(c) else as_text(c) for _, c in rows.items()]
    return pd.concat(columns, axis=1) if columns else rows


def has_lists(cells: pd.Series) -> bool:
    if isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dtype.type is list
    mixed = types.is_object_dtype(cells) and types.infer_dtype(cells).startswith("mixed")
    return mixed and any(isinstance(cell, list | tuple | set | np.ndarray) for cell in cells)


def members(cell: str) -> list[str]:
    """Of a list as PostgreSQL, JSON or Python writes it: {a,"b c"}, ["a", "b c"] or ['a']."""
    if not re.fullmatch(BRACKETED, cell):
        return [cell]
    with suppress(ValueError, RecursionError):
        return [_spelled(member) for member in json.loads(cell) if member is not None]
    found = (member for member in _MEMBER.findall(cell[1:-1]) if member[2] != "NULL")
    return [re.sub(r"\\(.)", r"\1", quoted) or single or bare for quoted, single, bare in found]


def unquoted(cells: pd.Series) -> pd.Series:
    return cells.str.replace(r'(?s)^"(.*)"$', r"\1", regex=True)


def may_hold(cells: pd.Series, mark: str) -> bool:
    """False if no cell has this byte. It is many times faster than a search by cell."""
    if cells.dtype != "str":
        return False
    contents = (chunk.buffers()[2] for chunk in pa.table({"": cells})[0].chunks)
    return any(ord(mark) in np.frombuffer(content or b"", np.uint8) for content in contents)


def has_lost_digits(cells: pd.Series) -> bool:
    """Whether there are floats so large that they may be rounded, which spoils an id."""
    if types.is_float_dtype(cells):
        return bool((cells.abs() >= 2.0 ** (24 if cells.dtype.itemsize == 4 else 53)).any())
    if not types.is_object_dtype(cells) or types.infer_dtype(cells) in ("string", "integer"):
        return False
    return any(isinstance(cell, float) and abs(cell) >= 10**_SPREADSHEET_DIGITS for cell in cells)


def _spelled(cell: Any) -> str:
    if isinstance(cell, float | Decimal) and float(cell).is_integer() and cell == int(cell):
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return TAG_SEPARATOR.join(map(_spelled, cell)) if types.is_list_like(cell) else str(cell)


def _from_arrow(cells: pd.Series) -> pd.Series:
    values = pa.array(cells)
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    kind = values.type
    if pa.types.is_timestamp(kind) or pa.types.is_floating(kind) or pa.types.is_nested(kind):
        return values.to_pandas().set_axis(cells.index)
    if isinstance(kind, pa.BaseExtensionType):  # such as UUIDs
        return pd.Series(values.to_pylist(), cells.index, object)
    text = _series(values.cast(pa.large_string()), cells)
    return text.str.replace(r"\.0+$", "", regex=True) if pa.types.is_decimal(kind) else text


def _series(text: pa.Array, like: pd.Series) -> pd.Series:
    return pd.Series(pd.array(text, dtype="str"), like.index)


def _text(longest: int, cells: pd.Series, options: ReadOptions) -> pd.Series:
    text = cells.astype("str")
    if options.compose_accents:
        accented = text[~text.str.isascii() & text.notna()]
        text = text.mask(text.index.isin(accented.index), accented.str.normalize("NFC"))
    most_bytes = pc.max(pc.binary_length(pa.array(text))).as_py() or 0  # quicker than characters
    return text.mask(text.str.len() > longest) if most_bytes > longest else text


def _tags(cells: pd.Series, options: ReadOptions) -> pd.Series:
    text = _text(MAX_FIELD_LENGTH, cells, options)
    lists = text[text.str.fullmatch(BRACKETED)].map(lambda cell: _spelled(members(cell)))
    text = text.mask(text.index.isin(lists.index), lists.astype("str").replace("", None))
    return text.str.replace(r"\s*[|;,][\s|;,]*", TAG_SEPARATOR, regex=True).str.strip("|")


def _number(limit: float, cells: pd.Series, options: ReadOptions) -> pd.Series:
    text = cells.astype("str").str.replace("\N{MINUS SIGN}", "-")
    if len(odd := text[text.notna() & ~text.str.fullmatch(_NUMBER)]):
        currency = min(set("$€£¥") & set(odd.iloc[0]), default="$")  # two would not add up
        text = text.str.replace(currency, "").str.strip()
        for mark, form in _GROUPED.items():
            text = text.mask(text.str.fullmatch(form), text.str.replace(mark, "", regex=True))
    has_point, has_comma = (text.str.contains(mark, regex=False) for mark in ".,")
    # 1,234 may be a thousand and more, unless that is out of range or another cell shows otherwise.
    only_decimal = text.str.fullmatch(r"[+-]?\d+,\d+") & ~text.str.fullmatch(_THOUSANDS)
    proven = only_decimal.any() and not has_point.any()
    if options.decimal_comma or proven or limit < 1000:
        text = text.mask(has_point & options.decimal_comma).mask(
            has_comma, text.str.replace(",", ".")
        )
    readable = pa.array(text.where(text.str.fullmatch(_NUMBER)))
    numbers = pd.Series(pc.cast(readable, pa.float64()).to_numpy(False), cells.index)
    return numbers.where(numbers.abs() <= limit)


def _one_of(meanings: dict[str, bool], cells: pd.Series, options: ReadOptions) -> pd.Series:
    codes, words = pd.factorize(cells.astype("str"))
    meant = pd.array(words.str.lower().map(meanings), dtype="boolean")
    return pd.Series(meant.take(codes, allow_fill=True), cells.index)


_WITHIN = f"of at most {MAX_FIELD_LENGTH:,} characters"
PARSERS: dict[Kind, Parser] = {
    "id": Parser(partial(_text, MAX_ID_LENGTH), f"an id of at most {MAX_ID_LENGTH} characters"),
    "text": Parser(partial(_text, MAX_FIELD_LENGTH), f"text {_WITHIN}"),
    "tags": Parser(_tags, f"tags {_WITHIN}"),
    "number": Parser(
        partial(_number, 1e300), "a plain number (--decimal-comma reads 1,500 as 1.5)"
    ),
    "latitude": Parser(partial(_number, 90), "a number from -90 to 90"),
    "longitude": Parser(partial(_number, 180), "a number from -180 to 180"),
    "flag": Parser(partial(_one_of, FLAGS), "true or false"),
    "status": Parser(
        partial(_one_of, STATUSES), "a known answer (give its meaning with --yes, --no or --ignore)"
    ),
}
