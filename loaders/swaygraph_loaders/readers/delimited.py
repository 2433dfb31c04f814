"""CSV and its relatives. The standard library names the separator, and pandas does the rest."""

import csv
import io
import re
from array import array
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from swaygraph.errors import InputError
from swaygraph_loaders.readers.cells import may_hold
from swaygraph_loaders.readers.headers import ROWS_SEARCHED, WantedTable
from swaygraph_loaders.readers.sheets import InvalidRows, Sheet
from swaygraph_loaders.readers.unpacking import (
    MAX_CELLS_PER_CHARACTER,
    MAX_COLUMNS,
    MAX_FIELD_LENGTH,
    MAX_LINE_BYTES,
    require_filled,
)

_SEPARATORS = ",;\t|"
_SHOWN = 4_000  # characters
_TOO_LONG = "more fields than the header (put quotes around a value that holds the separator)"
_RUNAWAY = "a quote that runs on into later rows (if quotes are plain text here, pass --no-quotes)"
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "N": r"\N"}


def read_delimited(path: Path, text: IO[str], wanted: WantedTable) -> Sheet:
    options = wanted.options
    top = list(islice(iter(lambda: text.readline(MAX_FIELD_LENGTH), ""), ROWS_SEARCHED))
    top[:1] = [line.removeprefix("\ufeff") for line in top[:1]]
    at, has_header = _start(str(path), top, wanted)
    separator = options.separator or _separator(top[at][:_SHOWN])
    escaped = options.backslash_escapes and separator == "\t"
    dialect: dict[str, Any] = {
        "delimiter": separator,
        "quoting": csv.QUOTE_MINIMAL if options.quotes and not escaped else csv.QUOTE_NONE,
        "skipinitialspace": True,
    }
    if has_header:
        header = csv.reader(top[at:], **dialect)
        names, at = next(header), at + header.line_num
    else:
        names = str(options.header).split(",")
        if escaped:  # COPY writes whole rows, so these are all the columns that there are
            names = names[: top[at].count(separator) + 1]
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns.")

    # The first row tells pandas how wide the table is.
    start = separator.join("." * len(names)) + "\n" + "".join(top[at:])
    content = _content(path, start, text, len(names))
    try:
        rows, too_long = _by_line(_parsed(content, dialect, "error"), at), list[int]()
    except pd.errors.ParserError:
        rows, too_long = _with_long_rows(path, content, at, dialect, options.skip_invalid)
    rows = rows.iloc[1:]
    malformed = {_TOO_LONG: too_long}
    if separator == "\t":  # which text seldom holds, where it is full of commas
        runaway = rows.apply(lambda cells: cells.str.contains(r"\n.*\t")).any(axis=1)
        malformed[_RUNAWAY] = rows.index[runaway].tolist()
    rows = rows.apply(_unescaped) if escaped else rows
    return Sheet(str(path), rows.set_axis(names, axis=1), malformed=malformed, escaped=True)


def _start(file: str, top: list[str], wanted: WantedTable) -> tuple[int, bool]:
    """The table's first line, and whether that is a header."""
    marks = re.escape(wanted.options.separator or _SEPARATORS)
    rows = [re.split(f"[{marks}]", line.replace('"', ""), maxsplit=MAX_COLUMNS) for line in top]
    if wanted.options.header and (filled := [at for at, line in enumerate(top) if line.strip()]):
        return filled[0], wanted.is_header(rows[filled[0]])
    if (at := wanted.find_header(file, rows)) is None:
        raise wanted.no_header(file, rows)
    return at, True


def _separator(line: str) -> str:
    """Only the first line is shown, because tags and prose further down are full of such marks."""
    has_one_column = set(line).isdisjoint(_SEPARATORS)
    return "," if has_one_column else csv.Sniffer().sniff(line, _SEPARATORS).delimiter


def _content(path: Path, start: str, rest: IO[str], width: int) -> bytes:
    """All the text, as UTF-8. A fault takes a second reading, and a pipe cannot be rewound."""
    content, lines, characters = io.BytesIO(), 0, 0
    for text in chain([start], iter(lambda: rest.read(2**18), "")):
        if "\0" in text:  # pandas would silently end the cell there
            raise InputError(f"{path} has a NUL character, so it is damaged or is not text.")
        if width > MAX_CELLS_PER_CHARACTER:
            lines += text.count("\n") or text.count("\r")
            characters += len(text)
            require_filled(path, lines * width, characters)
        content.write(text.encode())
    return content.getvalue()


def _parsed(content: bytes, dialect: dict[str, Any], on_long_rows: str) -> pd.DataFrame:
    rows = pd.read_csv(
        io.BytesIO(content),
        **dialect,
        header=None,
        dtype=pd.ArrowDtype(pa.large_string()),  # several times faster than "str"
        na_filter=False,
        skip_blank_lines=False,
        on_bad_lines=on_long_rows,
    )
    return pd.DataFrame({at: pd.array(pa.array(cells), "str") for at, cells in rows.items()})


def _by_line(rows: pd.DataFrame, first: int) -> pd.DataFrame:
    broken = [pa.array(cells) for _, cells in rows.items() if may_hold(cells, "\n")]
    breaks = sum(np.asarray(pc.count_substring(cells, "\n")) for cells in broken)
    lines = pd.RangeIndex(first, first + len(rows))
    return rows.set_axis(lines + np.cumsum(breaks) - breaks if np.any(breaks) else lines)


def _with_long_rows(
    path: Path, content: bytes, first: int, dialect: dict[str, Any], skipping: bool
) -> tuple[pd.DataFrame, list[int]]:
    """The rows by line, and the lines of those that are too long, which pandas cannot name."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), **dialect)
    width, starts, long = len(next(reader)), array("q", [first, first + 1]), {}
    with suppress(csv.Error, pd.errors.ParserError):  # only an open quote gives these
        for cells in reader:
            if len(cells) > width:
                if not skipping:
                    raise InvalidRows(f"{path}: line {starts[-1]} has {_TOO_LONG}.")
                long[starts[-1]] = cells[:width]
            starts.append(first + reader.line_num)
        starts.pop()
        rows = _parsed(content, dialect, "skip").set_axis(np.setdiff1d(starts, list(long)))
        cut = pd.DataFrame(long.values(), list(long), dtype="str")
        return pd.concat([rows, cut]).sort_index(), list(long)
    raise InputError(f"{path}: line {starts[-1]} has {_RUNAWAY}.")


def _unescaped(cells: pd.Series) -> pd.Series:
    """PostgreSQL's text format writes a tab as \\t and a backslash as two."""
    escaped = cells[cells.str.contains("\\", regex=False) & (cells != r"\N")]
    plain = escaped.str.replace(r"\\(.)", lambda mark: _ESCAPES.get(mark[1], mark[1]), regex=True)
    return cells.mask(cells.index.isin(plain.index), plain)
