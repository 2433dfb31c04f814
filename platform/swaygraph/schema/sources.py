"""Where a table comes from, and how it is read: `[sources.NAME]` in swaygraph.toml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, SecretStr

from swaygraph.errors import InputError
from swaygraph.schema.read_options import UserOptions
from swaygraph.schema.tables import TABLES

DATABASE = "db:"  # before a source's name or a table's, where a file's name would stand
LISTS = "lists"  # the users or pairs that a command is asked about


class Source(UserOptions):
    table: str | None = None
    files: str | None = None
    query: str | None = None
    url: SecretStr | None = None

    def matches(self, path: Path) -> bool:
        """As a glob does, but from the right, in any letter case, and for any folder above it."""
        whole = Path(str(path.absolute()).lower())
        pattern = (self.files or "").lower()
        return bool(pattern) and any(part.match(pattern) for part in [whole, *whole.parents])


def _with_tables(sources: dict[str, Source]) -> dict[str, Source]:
    known, complete = [*TABLES, LISTS], {}
    for name, source in sources.items():
        table = source.table or (name if name in known else None)
        if table not in known and (table or not source.files):
            raise ValueError(f"{name} needs a table, which is one of {', '.join(known)}")
        if (source.files and source.query) or (source.url and not source.query):
            raise ValueError(f"{name} takes either files, or a query and its url")
        complete[name] = source.model_copy(update={"table": table})
    return complete


Sources = Annotated[dict[str, Source], AfterValidator(_with_tables)]


def in_database(path: str | Path | None) -> str | None:
    """The name in db:NAME."""
    return str(path).removeprefix(DATABASE) if str(path).startswith(DATABASE) else None


def said_of(sources: Mapping[str, Source], table: str, path: Path | None) -> list[dict[str, Any]]:
    """The options of each source that holds for an input, the most particular last."""
    own = [source for source in sources.values() if source.table in (table, None)]
    found = [source for source in own if not source.files and not source.query]
    if (name := in_database(path)) is None:
        found += [source for source in own if path and source.matches(path)]
    elif name in sources and sources[name].query:
        found.append(sources[name])
    else:
        raise InputError(f"swaygraph.toml has no [sources.{name}] with a query.")
    return [source.model_dump(exclude_unset=True) for source in found]


def queries_by_table(sources: Mapping[str, Source]) -> dict[str, list[str]]:
    """What a load takes when it is given no files."""
    found: dict[str, list[str]] = {}
    for name, source in sources.items():
        if source.query and source.table in TABLES:
            found.setdefault(source.table, []).append(DATABASE + name)
    return found
