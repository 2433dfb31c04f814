"""Getting rows from files of any kind or from DataFrames, such that errors can point at a line."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.utils.text import decoded
from swaygraph_loaders.readers.cells import compact
from swaygraph_loaders.readers.database import read_query
from swaygraph_loaders.readers.delimited import read_delimited
from swaygraph_loaders.readers.headers import WantedTable
from swaygraph_loaders.readers.parquet import read_parquet
from swaygraph_loaders.readers.sheets import Sheet
from swaygraph_loaders.readers.unpacking import opened, paths_of, require_filled, unpacked_name
from swaygraph_loaders.readers.workbooks import read_workbook

Source: TypeAlias = str | Path | pd.DataFrame
Input: TypeAlias = Source | Sequence[Source]

_JSON = {".jsonl", ".ndjson", ".json"}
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
    if wanted.options.query:
        return read_query(str(source), wanted.options.url, wanted.options.query)
    name = unpacked_name(source)
    kind = name.suffix.lower()
    with opened(source, has_lines=kind not in {*_PARQUET, *_WORKBOOKS, ".json"}) as stream:
        if kind in _PARQUET:
            return read_parquet(source, stream.getvalue())
        if kind in _WORKBOOKS:
            return read_workbook(source, stream, wanted)
        if kind in _JSON:
            return _json(source, decoded(stream.getvalue(), wanted.options.encoding), wanted)
        if unfold := wanted.options.unfold:
            lines = _lines(decoded(stream.getvalue(), wanted.options.encoding))
            return Sheet(str(source), _joined([unfold(some, name.stem) for some in lines], source))
        return read_delimited(source, stream, wanted)


def _lines(whole: str) -> Iterator[pd.Series]:
    """The lines that are not blank, by number, some at a time."""
    first, text = 1, io.TextIOWrapper(io.BytesIO(whole.encode()), "utf-8", newline="")
    while chunk := text.readlines(_CHARACTERS_PER_CHUNK):
        lines = pd.Series(chunk, range(first, first + len(chunk)), "str").str.strip("\ufeff\r\n")
        first += len(chunk)
        if len(filled := lines[lines.str.strip() != ""]):
            yield filled


def _joined(parts: list[pd.DataFrame], path: Path) -> pd.DataFrame:
    if not parts:
        raise InputError(f"{path} is empty.")
    return pd.concat(parts)


def _json(path: Path, text: str, wanted: WantedTable) -> Sheet:
    """Python's parser keeps every digit of an integer, where faster ones turn to floats."""
    if is_array := bool(re.match(r"\s*\[", text)):
        text = "\n".join(map(json.dumps, json.loads(text)))
    parts, broken, names = [], [], set[str]()
    count = size = 0
    for lines in _lines(text):
        records = [_record(line) for line in lines.tolist()]
        broken += [n for n, record in zip(lines.index, records, strict=True) if record is None]
        names |= {name for record in records for name in record or ()}
        count, size = count + len(lines), size + int(lines.str.len().sum())
        require_filled(path, count, len(names), size)
        parts.append(compact(pd.DataFrame([r or {} for r in records], lines.index, dtype=object)))
    rows, unit = _joined(parts, path), "row" if is_array else "line"
    if broken and not wanted.is_header(rows.columns):
        raise InputError(
            f"{path}: {unit} {broken[0]} is not a JSON object. "
            "Give an array of objects, or one on each line."
        )
    return Sheet(str(path), rows, unit, {"something other than one JSON object": broken})


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
