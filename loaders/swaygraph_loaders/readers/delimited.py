"""CSV and its relatives. The top of the file shows its layout, and pandas does the rest."""

import csv
import io
import re
from array import array
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from swaygraph.errors import InputError
from swaygraph.utils.text import decoded
from swaygraph_loaders.readers.cells import may_hold
from swaygraph_loaders.readers.headers import ROWS_SEARCHED, WantedTable
from swaygraph_loaders.readers.sheets import InvalidRows, Sheet
from swaygraph_loaders.readers.unpacking import MAX_COLUMNS, MAX_LINE_BYTES, require_filled

_SEPARATORS = ("::", ",", "\t", ";", "|")
_STAND_IN = "\x1f"  # for a separator of several characters, which pandas reads only slowly
_COMMENT = re.compile(r"(?:#+|%+|//|--)(?: |[\r\n]*$)|%%|```|sep=")
_RULE = re.compile(r"[\s,;|:+-]*---[\s,;|:+-]*")  # under a header, in Markdown and from psql
_ROW_COUNT = re.compile(rb"[\r\n]\(\d+ rows?(?: affected)?\)\s*\Z")
_TOO_LONG = "more fields than the header (put quotes around a value that holds the separator)"
_RUNAWAY = "a quote that runs on into later rows (if quotes are plain text here, pass --no-quotes)"
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "N": r"\N"}


def read_delimited(path: Path, stream: io.BytesIO, wanted: WantedTable) -> Sheet:
    options = wanted.options
    with stream:  # closing it frees its bytes
        content = decoded(stream.getvalue(), options.encoding).encode()
    if options.stray_nuls:
        content = content.replace(b"\0", b"")
    elif b"\0" in content:  # pandas would silently end the cell there
        raise InputError(f"{path} has a NUL character, so it is damaged or is not text.")
    top = list(islice(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), ROWS_SEARCHED))
    at, has_header, separator = _start(str(path), top, wanted)
    mark = separator if len(separator) == 1 and separator.isascii() else _STAND_IN
    escaped = options.backslash_escapes and separator == "\t"
    dialect: dict[str, Any] = {
        "delimiter": mark,
        "quoting": csv.QUOTE_MINIMAL if options.quotes and not escaped else csv.QUOTE_NONE,
        "skipinitialspace": True,
    }
    lines = csv.reader((line.replace(separator, mark) for line in top[at:]), **dialect)
    names = first = next(lines, [])
    if has_header:
        at += lines.line_num
        at += any(map(_RULE.fullmatch, top[at : at + 1]))
    else:  # COPY writes whole rows, so its first has all the columns that there are
        names = str(options.header).split(",")[: len(first) if escaped else None]
        if any(first[len(names) :]):
            raise InputError(
                f"{path}: line {at + 1} has {len(first)} fields, but --header or --format names "
                f"{len(names)}: {options.header}. Give --header a name or a blank for each."
            )
        names += [""] * (len(first) - len(names))

    # The first row tells pandas how wide the table is.
    content = f"{mark.join('.' * len(names))}\n".encode() + _body(content, "".join(top[:at]))
    content = content if mark == separator else content.replace(separator.encode(), mark.encode())
    count = content.count(b"\n", 2 * len(names)) or content.count(b"\r")
    require_filled(path, count, len(names), len(content))
    try:
        rows, too_long = _by_line(_parsed(content, dialect, "error"), at), list[int]()
    except pd.errors.ParserError:
        rows, too_long = _with_long_rows(path, content, at, dialect, options.skip_invalid)
    rows = rows.iloc[1:]
    malformed = {_TOO_LONG: too_long}
    if separator == "\t":  # which text seldom holds, where it is full of commas
        runaway = rows.apply(lambda cells: cells.str.contains(r"\n.*\t")).any(axis=1)
        malformed[_RUNAWAY] = rows.index[runaway].tolist()
    if mark != separator:  # it may have stood within quotes
        rows = rows.apply(lambda cells: cells.str.replace(mark, separator))
    rows = rows.apply(_unescaped) if escaped else rows
    return Sheet(str(path), rows.set_axis(names, axis=1), malformed=malformed, escaped=True)


def _start(file: str, top: list[str], wanted: WantedTable) -> tuple[int, bool, str]:
    """The table's first line, whether that is a header, and the separator."""
    given, width = wanted.options.separator, (wanted.options.header or "").count(",")
    plain = ["" if _COMMENT.match(line) else line for line in top]
    usual = _separator(next(filter(str.strip, plain), ""), width)
    marks = "|".join(map(re.escape, [given] if given else [*_SEPARATORS, usual]))
    rows = [re.split(marks, line.replace('"', ""), maxsplit=MAX_COLUMNS) for line in top]
    kept = [row if line else [] for row, line in zip(rows, plain, strict=True)]
    if not wanted.options.header and not any(map(wanted.is_header, kept)):
        # The header may itself be a comment.
        kept = [row if wanted.is_header(row) else own for row, own in zip(rows, kept, strict=True)]
    at, has_header = wanted.start(file, kept)
    return at, has_header, given or (_separator(top[at], 0) if has_header else usual)


def _separator(line: str, expected: int) -> str:
    """From one line, because tags and prose further down are full of such marks."""
    bare = re.sub(r'"[^"]*"', "", line)
    if not (counts := {mark: bare.count(mark) for mark in _SEPARATORS if mark in bare}):
        return " " if expected and " " in bare.strip() else ","
    return max(counts, key=lambda mark: (counts[mark] == expected, counts[mark]))


def _body(content: bytes, above: str) -> memoryview:
    """The rows, without the end of a Markdown block or the count that a database client prints."""
    start = len(above.encode())
    end = content.find(b"\n```", start - 1) if "```" in above else -1
    if end < 0 and (count := _ROW_COUNT.search(content, len(content) - 100)):
        end = count.start()
    return memoryview(content)[start : end if end >= 0 else None]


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
