"""Getting rows from files of any kind or from DataFrames, such that errors can point at a line."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd

from swaygraph.errors import InputError
from swaygraph_loaders.readers.cells import as_text, has_lost_digits
from swaygraph_loaders.readers.delimited import read_delimited
from swaygraph_loaders.readers.headers import WantedTable
from swaygraph_loaders.readers.parquet import read_parquet
from swaygraph_loaders.readers.sheets import Sheet
from swaygraph_loaders.readers.unpacking import (
    MAX_COLUMNS,
    opened,
    paths_of,
    require_filled,
    unpacked_name,
)
from swaygraph_loaders.readers.workbooks import read_workbook

Source: TypeAlias = str | Path | pd.DataFrame
Input: TypeAlias = Source | Sequence[Source]

_JSON_LINES = {".jsonl", ".ndjson", ".json"}
_PARQUET = {".parquet", ".pq"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_CHARACTERS_PER_CHUNK = 8_000_000


def sources_of(given: Input) -> list[Path | pd.DataFrame]:
    if isinstance(given, pd.DataFrame):
        return [given]
    if isinstance(given, Sequence) and not isinstance(given, str):
        return [source for part in given for source in sources_of(part)]
    return list(paths_of(given))


def read(source: Path | pd.DataFrame, wanted: WantedTable) -> Sheet:
    """A file's name says what kind it is. Any that is not known is taken for delimited text."""
    if isinstance(source, pd.DataFrame):
        return Sheet(f"The {wanted.name} DataFrame", source.reset_index(drop=True), "row")
    name = unpacked_name(source)
    with opened(source, is_text=name.suffix.lower() not in _PARQUET | _WORKBOOKS) as stream:
        if name.suffix.lower() in _PARQUET:
            return read_parquet(source, stream)
        if name.suffix.lower() in _WORKBOOKS:
            return read_workbook(source, io.BytesIO(stream.read()), wanted)
        text = io.TextIOWrapper(stream, wanted.options.encoding, newline="")
        if name.suffix.lower() in _JSON_LINES:
            return _json_lines(source, text, wanted)
        if unfold := wanted.options.unfold:
            parts = [unfold(lines, name.stem) for lines in _lines(text)]
            return Sheet(str(source), _joined(parts, source))
        return read_delimited(source, text, wanted)


def _lines(text: IO[str]) -> Iterator[pd.Series]:
    """The lines that are not blank, by number, some at a time."""
    first = 1
    while chunk := text.readlines(_CHARACTERS_PER_CHUNK):
        lines = pd.Series(chunk, range(first, first + len(chunk)), "str").str.strip("\ufeff\r\n")
        first += len(chunk)
        if len(filled := lines[lines.str.strip() != ""]):
            yield filled


def _joined(parts: list[pd.DataFrame], path: Path) -> pd.DataFrame:
    if not parts:
        raise InputError(f"{path} is empty.")
    return pd.concat(parts)


def _json_lines(path: Path, text: IO[str], wanted: WantedTable) -> Sheet:
    """Python's parser keeps every digit of an integer, where faster ones turn to floats."""
    parts, broken, names = [], [], set[str]()
    count = size = 0
    for lines in _lines(text):
        records = [_record(line) for line in lines.tolist()]
        broken += [n for n, record in zip(lines.index, records, strict=True) if record is None]
        names |= {name for record in records for name in record or ()}
        if len(names) > MAX_COLUMNS:
            raise InputError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns.")
        count, size = count + len(lines), size + int(lines.str.len().sum())
        require_filled(path, count * len(names), size)
        rows = pd.DataFrame([record or {} for record in records], lines.index, dtype=object)
        texts = {name: as_text(cells) for name, cells in rows.items() if not has_lost_digits(cells)}
        parts.append(pd.DataFrame(dict(rows.items()) | texts, lines.index))
    rows = _joined(parts, path)
    if broken and not wanted.is_header(rows.columns):
        raise InputError(f"{path}: line {broken[0]} is not a JSON object. Put one on each line.")
    return Sheet(str(path), rows, malformed={"something other than one JSON object": broken})


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
