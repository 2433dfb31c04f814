"""Results as files, which only their owner can read, or as tables in a database."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from swaygraph.errors import DiskError, InputError
from swaygraph.schema.sources import in_database
from swaygraph.settings import read_settings
from swaygraph.utils.escaping import escaped, line_ending
from swaygraph.utils.files import atomically
from swaygraph_loaders.readers.database import connected
from swaygraph_loaders.readers.reading import Input, sources_of

_VALUES_PER_INSERT = 2_000  # SQL Server takes the fewest, 2,100
_PARQUET = (".parquet", ".pq")
TABLE_ENDINGS = (
    ".csv",
    ".csv.gz",
    ".csv.bz2",
    ".csv.xz",
    ".csv.zst",
    ".csv.zip",
    ".txt",
    *_PARQUET,
)


def require_output(
    out: str | Path | None,
    endings: Sequence[str] = TABLE_ENDINGS,
    reading: Iterable[Input | None] = (),
) -> None:
    """Call it before the work. A wrong name would cost that time, or somebody's file."""
    if out is None:
        return
    if in_database(out) is not None and endings == TABLE_ENDINGS:
        with connected(str(out), read_settings().database_url):
            return
    path = Path(out).resolve()
    if Path(out).exists() and not path.is_file():
        raise InputError(f"{out} is not a plain file. Give a file's name.")
    sources = sources_of([source for source in reading if source is not None])
    files = [source for source in sources if isinstance(source, Path) and source.exists()]
    if path.exists() and any(map(path.samefile, files)):
        raise InputError(f"{out} is being read, so the result needs another name.")
    if endings and not path.name.lower().endswith(tuple(endings)):
        raise InputError(f"{path}: the name of this result must end in {' or '.join(endings)}.")
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise DiskError(f"Could not write {out}: {folder} is not a folder that you can write to.")


@contextmanager
def output_file(path: Path, endings: Sequence[str] = ()) -> Iterator[Path]:
    """Yield a scratch path, whose file becomes `path` once it is whole and private."""
    require_output(path, endings)
    with atomically(path.resolve()) as draft:
        yield draft
        draft.chmod(0o600)


def write_table(rows: pd.DataFrame, path: Path) -> None:
    """Parquet or CSV, compressed or not, as the name says; or a database's table, for db:NAME."""
    if in_database(path) is not None:
        _replace_rows(rows, path)
        return
    with output_file(path, TABLE_ENDINGS) as draft:
        if draft.suffix.lower() in _PARQUET:
            rows.to_parquet(draft, index=False)
        else:
            texts = rows.select_dtypes(include=["object", "string", "category"]).astype("str")
            safe = rows.assign(**{str(name): escaped(text) for name, text in texts.items()})
            for name, moments in rows.select_dtypes("datetimetz").items():
                # Spelling one is slow, and a column often repeats it in every row.
                row, distinct = pd.factorize(moments, use_na_sentinel=False)
                safe[name] = distinct.astype("str")[row]
            has_return = any(
                text.str.contains("\r", regex=False).any() for _, text in texts.items()
            )
            safe.to_csv(draft, index=False, lineterminator=line_ending(has_return))


def _replace_rows(rows: pd.DataFrame, out: Path) -> None:
    """In one transaction. The table itself stays, with its grants, indexes and views."""
    schema, _, name = str(in_database(out)).rpartition(".")
    if not name:
        raise InputError(
            f"{out} names no table. Write it like db:invitations or db:crm.invitations."
        )
    with connected(str(out), read_settings().database_url) as connection, connection.begin():
        from sqlalchemy import inspect

        tables = inspect(connection)
        if tables.has_table(name, schema or None):
            theirs = {column["name"] for column in tables.get_columns(name, schema or None)}
            if theirs != set(rows):
                raise InputError(
                    f"{out} holds something else, and is unchanged. Name a new table, or one with "
                    f"just these columns: {', '.join(rows)}."
                )
        rows.astype(dict.fromkeys(rows.select_dtypes(["object", "string"]), "str")).to_sql(
            name,
            connection,
            schema=schema or None,
            if_exists="delete_rows",
            index=False,
            chunksize=_VALUES_PER_INSERT // rows.shape[1],
            method="multi",
        )
