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
    *(ValueError, EOFError, csv.Error, zlib.error, lzma.LZMAError),
    *(zipfile.BadZipFile, tarfile.TarError, zstandard.ZstdError),
)


def paths_of(pattern: str | Path) -> list[Path]:
    """The file of that name or, if there is none, those that it matches as a glob, by name."""
    path = Path(pattern).expanduser()
    if path.exists() or not glob.has_magic(str(path)):
        return [path]
    if found := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207
        return [Path(name) for name in found]
    raise InputError(f"{pattern}: No such file, and none matches it as a pattern.")


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in (*_DECOMPRESSORS, ".zip", ".tar")


def unpacked_name(path: Path) -> Path:
    """Actions.CSV for Actions.CSV.gz."""
    return unpacked_name(path.with_suffix("")) if is_packed(path) else Path(path.name)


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


def require_filled(path: Path, cells: int, characters: int) -> None:
    """Every row is padded to the table's width, which can make a small file a vast table."""
    if cells > max(FREE_CELLS, MAX_CELLS_PER_CHARACTER * characters):
        raise InputError(
            f"{path} has very many rows that lack most of its columns, which is over the limit. "
            "Take out the blank lines, and the columns that are not needed."
        )


@contextmanager
def opened(path: Path, is_text: bool = True) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked. A failure to read them becomes an error that names the file."""
    try:
        require_within_limit(path, path.stat().st_size, 0)
        with path.open("rb") as file, _unpacked(path, file) as stream:
            yield io.BufferedReader(_Metered(stream, file, path, is_text))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise InputError(f"{path} needs more memory than there is. Split it.") from error
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "that kind of").upper()
        raise InputError(
            f"{path} is not {encoding} text. Name its encoding, as in --encoding cp1252, "
            "--encoding utf-16 or --encoding utf-8; or save it as CSV UTF-8."
        ) from error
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


class _Metered(io.RawIOBase):
    """Compares what has come out with what has gone in so far, so that a refusal comes early."""

    def __init__(self, stream: IO[bytes], file: IO[bytes], path: Path, is_text: bool) -> None:
        self._stream, self._file, self._path, self._is_text = stream, file, path, is_text
        self._given = self._unbroken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._given += len(data)
        packed = self._file.tell() if self._file.seekable() else 0
        require_within_limit(self._path, self._given, packed)
        self._unbroken = 0 if b"\n" in data or b"\r" in data else self._unbroken + len(data)
        if self._is_text and self._unbroken > MAX_LINE_BYTES:
            raise InputError(
                f"{self._path} has a line longer than the limit of {MAX_LINE_BYTES >> 20} MiB. "
                "Put each row on a line of its own."
            )
        buffer[: len(data)] = data
        return len(data)
