"""CSV and its relatives. The standard library names the separator, and pandas does the rest."""

import csv
import io
import re
import warnings
from itertools import islice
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
    opened,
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
    rest = _Rejoined(start, text, path, len(names))
    rows, too_long = _parsed(path, rest, at, dialect, options.skip_invalid)
    malformed = {_TOO_LONG: too_long}
    if separator == "\t":  # which text seldom holds, where it is full of commas
        runaway = rows.apply(lambda cells: cells.str.contains(r"\n.*\t")).any(axis=1)
        malformed[_RUNAWAY] = rows.index[runaway].tolist()
    if too_long and path.is_file():
        rows.update(_roughly_split(path, set(too_long), separator, options.encoding))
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


def _parsed(
    path: Path, text: io.TextIOBase, first: int, dialect: dict[str, Any], skipping: bool
) -> tuple[pd.DataFrame, list[int]]:
    """The rows after the one on line `first`, by line; and the lines of those that are too long."""
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            rows = pd.read_csv(
                text,
                **dialect,
                header=None,
                dtype=pd.ArrowDtype(pa.large_string()),  # several times faster than "str"
                na_filter=False,
                skip_blank_lines=False,
                on_bad_lines="warn" if skipping else "error",
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            line = int(found[1]) + first - 1
            raise InvalidRows(f"{path}: line {line} has {_TOO_LONG}.") from error
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(f"{path}: line {int(found[1]) + first} has {_RUNAWAY}.") from error
        raise
    told = "".join(str(warning.message) for warning in caught)
    skipped = [int(number) - 1 for number in re.findall(r"Skipping line (\d+)", told)]
    rows = pd.DataFrame({at: pd.array(pa.array(cells), "str") for at, cells in rows.items()})
    if skipped:
        places = pd.RangeIndex(len(rows) + len(skipped))
        rows = rows.set_axis(places.delete(skipped)).reindex(places, fill_value="")
    broken = [pa.array(cells) for _, cells in rows.items() if may_hold(cells, "\n")]
    breaks = sum(np.asarray(pc.count_substring(cells, "\n")) for cells in broken)
    lines = pd.RangeIndex(first, first + len(rows))
    if np.any(breaks):
        lines = lines + np.cumsum(breaks) - breaks
    return rows.set_axis(lines).iloc[1:], lines[skipped].tolist()


def _roughly_split(path: Path, lines: set[int], separator: str, encoding: str) -> pd.DataFrame:
    """Rows that pandas skipped, as near as may be, to show among the rejected ones."""
    with opened(path) as stream:
        numbered = enumerate(io.TextIOWrapper(stream, encoding), 1)
        found = {number: line for number, line in numbered if number in lines}
    return pd.Series(found, dtype="str").str.split(separator, expand=True, regex=False)


def _unescaped(cells: pd.Series) -> pd.Series:
    """PostgreSQL's text format writes a tab as \\t and a backslash as two."""
    escaped = cells[cells.str.contains("\\", regex=False) & (cells != r"\N")]
    plain = escaped.str.replace(r"\\(.)", lambda mark: _ESCAPES.get(mark[1], mark[1]), regex=True)
    return cells.mask(cells.index.isin(plain.index), plain)


class _Rejoined(io.TextIOBase):
    """A stream with the text that was taken from it put back, since a pipe cannot be rewound."""

    def __init__(self, taken: str, rest: IO[str], path: Path, width: int) -> None:
        self._taken, self._rest = io.StringIO(taken, newline=""), rest
        self._path, self._width = path, width
        self._lines = self._characters = 0

    def read(self, size: int | None = -1, /) -> str:
        text = self._taken.read(size) or self._rest.read(size or -1)
        if "\0" in text:  # pandas would silently end the cell there
            raise InputError(f"{self._path} has a NUL character, so it is damaged or is not text.")
        if self._width > MAX_CELLS_PER_CHARACTER:
            self._lines += text.count("\n") or text.count("\r")
            self._characters += len(text)
            require_filled(self._path, self._lines * self._width, self._characters)
        return text
