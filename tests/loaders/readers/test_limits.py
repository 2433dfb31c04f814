"""Small files that stand for vast tables."""

import gzip
import io
import tarfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from swaygraph.errors import InputError
from swaygraph_loaders.readers import unpacking


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_LINE_BYTES", 100_000)
    monkeypatch.setattr(unpacking, "FREE_BYTES", 2**20)
    monkeypatch.setattr(unpacking, "FREE_CELLS", 10_000)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.csv.gz"])
@pytest.mark.parametrize("before", [0, 200])
def test_an_endless_line(read, name, before):
    start = '{"user": "a"}\n' if name == "a.jsonl" else "user\n"
    content = (start * before + "a" * 200_000).encode()
    with pytest.raises(InputError, match="has a line longer than the limit"):
        read("users", gzip.compress(content) if name.endswith("gz") else content, name)


@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_many_short_lines_are_no_long_line(read, ending):
    assert len(read("users", ending.join(["user", *map(str, range(50_000))]))) == 50_000


def test_rows_that_would_be_padded_to_a_vast_width(read):
    with pytest.raises(InputError, match="lack most of its columns"):
        read("users", "user" + "," * 500 + "\na" * 500)
    with pytest.raises(InputError, match="lack most of its columns"):
        read("users", "".join(f'{{"user": 1, "k{n}": 1}}\n' for n in range(500)), "a.jsonl")


def test_a_nul_does_not_cut_an_id_short(read):
    with pytest.raises(InputError, match="NUL"):
        read("users", "user\nab\0c\nab\0d")


def repeated(value, rows=2000, nulls=0):
    codes = np.zeros(rows, "int32")
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=np.arange(rows) < nulls), [value])


LONG = "a" * 5000
DELTA = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (repeated(LONG), {}),
        (repeated(LONG), {"store_schema": False}),
        (repeated(LONG, nulls=500), {"store_schema": False}),
        (pa.array(["a"] * 100 + [LONG] * 2000), {"row_group_size": 100}),
        (pa.array([LONG] * 2000), DELTA),
        (pa.array([LONG.encode()] * 2000, pa.binary(len(LONG))), {}),
        (pa.array([[LONG] * 2000]), {}),
        (pa.array([{"a": LONG}] * 2000), {}),
        (pa.array(np.zeros(500_000, "int8")), {}),
    ],
)
def test_parquet_that_repeats_one_value(read, tmp_path, column, options):
    pq.write_table(pa.table({"user": column}), tmp_path / "a.pq", compression="zstd", **options)
    with pytest.raises(InputError, match="200 times its size"):
        read("users", tmp_path / "a.pq")


def test_parquet_with_one_long_text_among_short_ones(read, tmp_path):
    users = pa.table({"user": list(range(2000)), "name": ["a" * 50_000] + ["b"] * 1999})
    pq.write_table(users, tmp_path / "a.pq")
    assert len(read("users", tmp_path / "a.pq")) == 2000


def test_an_archive_is_judged_by_its_first_header(read):
    member = tarfile.TarInfo("a.csv")
    member.size = 2**32
    with pytest.raises(InputError, match="200 times its size"):
        read("users", gzip.compress(member.tobuf()), "a.csv.tar.gz")


def test_a_workbook_with_a_cell_in_its_far_corner(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["CL1000000"] = "user", "a"
    book.save(content)
    with pytest.raises(InputError, match="MiB of memory"):
        read("users", content.getvalue(), "a.xlsx")
