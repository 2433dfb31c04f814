"""Any database that SQLAlchemy knows. No error quotes the URL, which may hold a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import SecretStr

from swaygraph.errors import InputError, MissingExtraError, ServerError
from swaygraph_loaders.readers.cells import compact
from swaygraph_loaders.readers.sheets import Sheet

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine

ROWS_PER_CHUNK = 50_000
_SECRET_KEY = re.compile("pass|pwd|secret|token|key|connect", re.IGNORECASE)


def read_query(name: str, url: SecretStr | None, query: str) -> Sheet:
    """Nothing is committed. Only one chunk at a time is held as Python's objects."""
    with connected(name, url) as connection:
        from sqlalchemy import text

        statement = text(query.replace(":", r"\:"))  # or ':30' would be a parameter
        result = connection.execution_options(stream_results=True).execute(statement)
        names = list(result.keys())
        chunks = (pd.DataFrame(rows, dtype=object) for rows in result.partitions(ROWS_PER_CHUNK))
        parts = [compact(chunk) for chunk in chunks]
    rows = pd.concat(parts) if parts else pd.DataFrame(columns=range(len(names)))
    return Sheet(name, rows.set_axis(names, axis=1).set_axis(range(1, len(rows) + 1)), "row")


@contextmanager
def connected(name: str, url: SecretStr | None) -> Iterator["Connection"]:
    """A database that cannot be reached is worth another try, and one that objects is not."""
    engine = _engine(name, url)
    from sqlalchemy.exc import SQLAlchemyError

    try:
        connection = engine.connect()
    except Exception as error:  # a driver may raise anything for an option of the URL
        raise ServerError(f"{name}: could not connect: {_cause(error, engine.url)}") from None
    with connection:
        try:
            yield connection
        except (SQLAlchemyError, pd.errors.DatabaseError, OSError) as error:
            lost = connection.invalidated or isinstance(error, ConnectionError | TimeoutError)
            failure = ServerError if lost else InputError
            raise failure(f"{name}: the database failed: {_cause(error, engine.url)}") from None


def _engine(name: str, url: SecretStr | None) -> "Engine":
    if url is None:
        raise InputError(f"{name} needs a database. Set SWAYGRAPH_DATABASE_URL, or database_url.")
    if not find_spec("sqlalchemy"):
        raise MissingExtraError(name, "sql")
    from sqlalchemy import NullPool, create_engine, make_url
    from sqlalchemy.exc import ArgumentError

    # The rest of such a password would be taken for the host, which errors name.
    if re.search(r"://[^:/]*:[^@]*@.*@", url.get_secret_value()):
        raise InputError(f"{name}: in the database's URL, write each @ of the password as %40.")
    try:
        parts = make_url(url.get_secret_value())
        if parts.drivername in ("postgres", "postgresql"):
            driver = next(filter(find_spec, ["psycopg", "psycopg2"]), "pg8000")
            parts = parts.set(drivername=f"postgresql+{driver}")
        return create_engine(parts, poolclass=NullPool, hide_parameters=True)
    except ImportError as error:
        raise InputError(f"{name}: this database needs the package {error.name}.") from None
    except (ArgumentError, ValueError):
        raise InputError(
            f"{name}: SQLAlchemy does not know the database's URL. Write it like "
            "postgresql://USER:PASSWORD@HOST/NAME, or install the dialect for that database."
        ) from None


def _cause(error: BaseException, url: "URL") -> str:
    """The driver's own words, without the statement, and without any secret that they repeat."""
    from sqlalchemy.exc import SQLAlchemyError

    while isinstance(error, SQLAlchemyError | pd.errors.DatabaseError) and error.__cause__:
        error = error.__cause__
    fields = error.args[0] if error.args else None  # pg8000 gives the message as a field
    said = str(fields.get("M") if isinstance(fields, dict) else error).strip()
    hidden = (values for key, values in url.normalized_query.items() if _SECRET_KEY.search(key))
    for secret in filter(None, [url.password, *(value for values in hidden for value in values)]):
        said = said.replace(secret, "***")
    return said.partition("\n")[0].rstrip(".") + "."
