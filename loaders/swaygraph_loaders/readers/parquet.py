"""Parquet files. One stores a repeated value once, so its size says little about its table's."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from swaygraph.errors import InputError
from swaygraph_loaders.readers.sheets import Sheet
from swaygraph_loaders.readers.unpacking import MAX_ROWS, require_within_limit, size_limit

_FEW_ROWS = 16
_MANY_ROWS = 65_536
_BYTES_PER_ROW = 8


def read_parquet(path: Path, content: bytes) -> Sheet:
    source = pa.BufferReader(content)
    file = pq.ParquetFile(source)
    if file.metadata.num_rows > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")
    _require_table_within_limit(path, source, file.metadata)
    # With Arrow's own types, a column of integers does not become floats when one is missing.
    rows = file.read().to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    return Sheet(str(path), rows.set_axis(range(1, len(rows) + 1)), "row")


def _require_table_within_limit(path: Path, source: pa.NativeFile, about: pq.FileMetaData) -> None:
    packed, columns = path.stat().st_size, range(about.num_columns)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    counts = [sum(group.column(at).num_values for group in groups) for at in columns]
    fixed = sum(counts[at] * max(about.schema.column(at).length, 1) for at in columns)
    stored = sum(group.total_byte_size for group in groups)
    require_within_limit(path, max(stored, fixed, _BYTES_PER_ROW * max(counts, default=0)), packed)

    texts = [at for at in columns if about.schema.column(at).physical_type == "BYTE_ARRAY"]
    # Arrow cannot keep the delta encodings as a dictionary, so those come a few rows at a time.
    delta = {at for at in texts for g in groups if "DELTA" in "".join(g.column(at).encodings)}
    file = pq.ParquetFile(source, metadata=about, read_dictionary=list(set(texts) - delta))
    filled = [at for at, group in enumerate(groups) if group.num_rows] if texts else []
    firsts = (next(file.reader.iter_batches(_FEW_ROWS, [at], texts)) for at in filled)
    longest = max((size for batch in firsts for size, _ in _text_sizes(batch)), default=0)
    if longest * sum(counts[at] for at in texts) > size_limit(packed):
        total = 0
        for batch in file.reader.iter_batches(_FEW_ROWS if delta else _MANY_ROWS, filled, texts):
            total += sum(size for _, size in _text_sizes(batch))
            require_within_limit(path, total, packed)


def _text_sizes(values: pa.Array | pa.RecordBatch) -> Iterator[tuple[int, int]]:
    """For each column of text, however nested: the bytes of its longest value, and of all."""
    if isinstance(values, pa.RecordBatch | pa.StructArray):
        for column in values.columns if isinstance(values, pa.RecordBatch) else values.flatten():
            yield from _text_sizes(column)
    elif isinstance(values, pa.ExtensionArray):
        yield from _text_sizes(values.storage)
    elif pa.types.is_nested(values.type):
        yield from _text_sizes(values.values)
    else:
        coded = isinstance(values, pa.DictionaryArray)
        lengths = pc.binary_length((values.dictionary if coded else values).cast(pa.large_binary()))
        each = lengths.take(values.indices) if coded else lengths
        yield pc.max(lengths).as_py() or 0, pc.sum(each).as_py() or 0
