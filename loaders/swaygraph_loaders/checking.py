"""Checking a whole input, before any of it is written."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.progress import log
from swaygraph.tables import TABLES, Table
from swaygraph_loaders.cells import NO, PARSERS, tidy
from swaygraph_loaders.reading import Input, Sheet, read

_CLOCK_SKEW = 5 * 60_000
_IN_ORDER = [("since", "until"), ("opens_at", "closes_at")]


class Problem(NamedTuple):
    """Which rows have a fault, what it is, and the column to quote from them."""

    rows: pd.Series
    cause: str
    column: str | None = None


class Checked(NamedTuple):
    rows: pd.DataFrame
    given: int
    repeated: int
    self_ties: int


def check_tables(inputs: Mapping[str, Input | None]) -> dict[str, Checked]:
    """Check the inputs that are given, and report the faults of all of them together."""
    checked, faults = {}, []
    for name in TABLES:
        if (source := inputs.get(name)) is not None:
            try:
                checked[name] = _distinct(name, parse(read(source, name), TABLES[name]))
            except InputError as error:
                faults.append(str(error))
    if faults:
        raise InputError("\n".join([*faults, "Nothing was loaded."]))
    return checked


def parse(sheet: Sheet, table: Table) -> pd.DataFrame:
    """The table's columns, typed, with all rows but the blank ones."""
    raw = _known_columns(sheet, table)
    cells = pd.DataFrame({name: tidy(column) for name, column in raw.items()})
    cells = cells[cells.notna().any(axis=1)]
    rows = pd.DataFrame({name: PARSERS[table.columns[name]].parse(cells[name]) for name in cells})
    problems = [problem for problem in _problems(table, cells, rows) if problem.rows.any()]
    if problems:
        raise InputError("\n".join(_describe(problem, sheet, cells) for problem in problems))
    if "status" in rows:
        rows["status"] = rows["status"].fillna(True)
    return rows.reset_index(drop=True)


def _known_columns(sheet: Sheet, table: Table) -> pd.DataFrame:
    ours = {_letters(name): name for name in table.columns}
    found = [ours.get(_letters(name), str(name).strip()) for name in sheet.rows.columns]
    rows = sheet.rows.set_axis(found, axis=1)
    if missing := [name for name in table.needed if name not in found]:
        raise InputError(
            f"{sheet.name} has no column {' and no '.join(map(repr, missing))}. Its header has "
            f"{', '.join(repr(name[:60]) for name in found[:20])}. The header must come first, "
            f"with commas between these names: {', '.join(table.columns)}."
        )
    if twice := [name for name in table.columns if found.count(name) > 1]:
        raise InputError(f"{sheet.name} has more than one column {twice[0]!r}.")
    if ("latitude" in found) != ("longitude" in found) and "latitude" in table.columns:
        raise InputError(f"{sheet.name} needs both latitude and longitude, or neither.")
    if others := [name for name in found if name and name not in table.columns]:
        # Loading these actions as undated would silently make them useless for forecasts.
        if "time" in table.columns and "time" not in found:
            raise InputError(
                f"{sheet.name} has no column 'time', but has {', '.join(map(repr, others))}. "
                "Rename the one with the times; or, if there are no times, remove these."
            )
        # And these would turn every no into an action.
        if "status" in table.columns and "status" not in found:
            for name, cells in rows[others].items():
                if cells.drop_duplicates().astype("str").str.strip().str.lower().isin(NO).any():
                    raise InputError(
                        f"{sheet.name} has no column 'status', but {name!r} holds answers like no. "
                        "Rename it to status; or, if it means something else, remove it."
                    )
        log.warning("%s: not using the columns %s.", sheet.name, ", ".join(map(repr, others)))
    return rows[[name for name in table.columns if name in found]]


def _letters(name: object) -> str:
    """The same for starts_at, Starts At and startsAt."""
    return re.sub(r"[\s_-]", "", str(name)).lower()


def _problems(table: Table, cells: pd.DataFrame, rows: pd.DataFrame) -> Iterator[Problem]:
    for name in rows:
        if name in table.needed or name == "time":
            yield Problem(cells[name].isna(), f"no {name}")
        unreadable = cells[name].notna() & rows[name].isna()
        expected = PARSERS[table.columns[name]].expected
        yield Problem(unreadable, f"a value of {name} that is not {expected}", name)
    if "time" in rows:
        future = rows["time"] > times.now() + _CLOCK_SKEW
        yield Problem(future.fillna(False), "a time in the future", "time")
    if "latitude" in rows:
        half = cells["latitude"].isna() != cells["longitude"].isna()
        yield Problem(half, "only one of latitude and longitude")
    for first, last in _IN_ORDER:
        if first in rows and last in rows:
            yield Problem((rows[last] < rows[first]).fillna(False), f"{last} before {first}", last)


def _describe(problem: Problem, sheet: Sheet, cells: pd.DataFrame) -> str:
    bad = cells[problem.rows]
    quoted = ""
    if problem.column:
        values = bad[problem.column].unique()[:5]
        quoted = ": " + ", ".join(repr(str(value)[:60]) for value in values)
    return (
        f"{sheet.name}: {len(bad):,} of {len(cells):,} rows {'has' if len(bad) == 1 else 'have'} "
        f"{problem.cause} (first at {sheet.where(bad.index[0])}){quoted}."
    )


def _distinct(name: str, rows: pd.DataFrame) -> Checked:
    """One row per key: the last, as if the rows had been loaded one after another."""
    table, given = TABLES[name], len(rows)
    if len(table.users) == 2:
        first, second = table.users
        rows = rows[rows[first] != rows[second]]
    if name == "friends":
        swap = rows["user"] > rows["friend"]
        rows = rows.assign(
            user=rows["user"].mask(swap, rows["friend"]),
            friend=rows["friend"].mask(swap, rows["user"]),
        )
    distinct = rows.drop_duplicates([c for c in table.key if c in rows], keep="last")
    return Checked(distinct, given, len(rows) - len(distinct), given - len(rows))
