"""Finding files and opening them, within limits that no real file comes near."""

import bz2
import csv
import glob
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import unquote

import zstandard

from swaygraph.errors import InputError

MAX_BYTES = 32 * 2**30
# Real tables shrink less than 50-fold. A small file is harmless whatever its ratio.
MAX_RATIO = 200
FREE_BYTES = 64 * 2**20
MAX_ROWS = 1_000_000_000
MAX_COLUMNS = 16_384
MAX_FIELD_LENGTH = 1_000_000
MAX_LINE_BYTES = 16 * 2**20
FREE_CELLS = 8_000_000
MAX_CELLS_PER_CHARACTER = 10

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstandard.open,
}
_NOT_ONE_FILE = "an archive must hold exactly one file"
_DAMAGED = (
    *(ValueError, RecursionError, EOFError, csv.Error, zlib.error, lzma.LZMAError),
    *(zipfile.BadZipFile, tarfile.TarError, zstandard.ZstdError),
)


def paths_of(given: str | Path) -> list[Path]:
    """The file of that name, or the files in that folder, or those that match it as a glob."""
    path = Path(given).expanduser()
    if path.name == "_SUCCESS":  # which a shell gives for folder/*
        return []
    if not path.is_dir() and (path.exists() or not glob.has_magic(str(path))):
        return [path]
    if (path / "_delta_log").exists():
        raise InputError(f"{given} is a Delta table, whose files hold deleted rows. Export it.")
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    found = map(Path, sorted(glob.glob(pattern, recursive=True)))  # noqa: PTH207
    # Spark and its like leave empty parts, and their own records under names that start with _.
    files = [f for f in found if f.is_file() and (f.stat().st_size or f.name[:5] != "part-")]
    if files := [f for f in files if not any(p[0] == "_" for p in {*f.parts} - {*path.parts})]:
        return files
    raise InputError(f"{given}: No such file, and none matches it as a pattern or is in it.")


def partition_of(path: Path) -> dict[str, str]:
    """The columns that folders like date=2024-05-01 stand for."""
    pairs = (name.split("=", 1) for name in path.parent.parts if "=" in name)
    return {key: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "") for key, value in pairs}


def unpacked_name(path: Path) -> Path:
    """Actions.CSV for Actions.CSV.gz."""
    is_packed = path.suffix.lower() in (*_DECOMPRESSORS, ".zip", ".tar")
    return unpacked_name(path.with_suffix("")) if is_packed else Path(path.name)


def size_limit(packed: int) -> int:
    """The most that a file of this size may unpack to."""
    return min(max(FREE_BYTES, MAX_RATIO * packed), MAX_BYTES)


def require_within_limit(path: Path, unpacked: int, packed: int) -> None:
    """`packed` is 0 where it is not known."""
    if unpacked > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES >> 30} GiB. Split it.")
    if packed and unpacked > size_limit(packed):
        raise InputError(
            f"{path} unpacks to more than {MAX_RATIO} times its size, which is the limit. "
            "If it is what you think it is, unpack it first, or save it as plain CSV."
        )


def require_filled(path: Path, rows: int, columns: int, characters: int) -> None:
    """Every row is padded to the table's width, which can make a small file a vast table."""
    if columns > MAX_COLUMNS:
        raise InputError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns.")
    if rows * columns > max(FREE_CELLS, MAX_CELLS_PER_CHARACTER * characters):
        raise InputError(
            f"{path} has very many rows that lack most of its columns, which is over the limit. "
            "Take out the blank lines, and the columns that are not needed."
        )


@contextmanager
def opened(path: Path, has_lines: bool = False) -> Iterator[io.BytesIO]:
    """The file's bytes, unpacked. A failure to read them becomes an error that names the file."""
    try:
        require_within_limit(path, path.stat().st_size, 0)
        with path.open("rb") as file, _unpacked(path, file) as stream:
            yield _whole(stream, file, path, has_lines)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise InputError(f"{path} needs more memory than there is. Split it.") from error
    except _DAMAGED as error:
        raise InputError(f"{path} cannot be read: {str(error).strip()}") from error


@contextmanager
def _unpacked(path: Path, file: IO[bytes]) -> Iterator[IO[bytes]]:
    if path.name.lower().endswith((".tar", ".tar.gz", ".tar.bz2", ".tar.xz")):
        with tarfile.open(fileobj=file) as tar:
            # Looking for a second member unpacks the first, so its size is judged before that.
            if first := tar.next():
                require_within_limit(path, first.size, path.stat().st_size)
            if not first or not first.isfile() or tar.next():
                raise ValueError(_NOT_ONE_FILE)
            yield cast(IO[bytes], tar.extractfile(first))
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as archive:
            if len(names := archive.namelist()) != 1:
                raise ValueError(_NOT_ONE_FILE)
            yield archive.open(names[0])
    else:
        with _DECOMPRESSORS.get(path.suffix.lower(), nullcontext)(file) as stream:
            yield stream


def _whole(stream: IO[bytes], file: IO[bytes], path: Path, has_lines: bool) -> io.BytesIO:
    """Compares what has come out with what has gone in so far, so that a refusal comes early."""
    content, unbroken = io.BytesIO(), 0
    while data := stream.read(2**20):
        content.write(data)
        require_within_limit(path, content.tell(), file.tell() if file.seekable() else 0)
        end = max(data.rfind(b"\n"), data.rfind(b"\r"))
        unbroken = len(data) + (unbroken if end < 0 else -end)
        if has_lines and unbroken > MAX_LINE_BYTES:
            raise InputError(
                f"{path} has a line longer than the limit, {MAX_LINE_BYTES >> 20} MiB."
            )
    content.seek(0)
    return content
