"""Checking a whole input, before any of it is written."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.tables import TABLES, Table
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.readers.headers import WantedTable, letters
from swaygraph_loaders.readers.reading import Input, read, sources_of
from swaygraph_loaders.readers.sheets import InvalidRows
from swaygraph_loaders.readers.unpacking import partition_of
from swaygraph_loaders.validation.parsing import Parsed, parse


class Checked(NamedTuple):
    """`rejected` has the skipped rows as text, under our column names."""

    rows: pd.DataFrame
    given: int
    repeated: int
    self_ties: int
    rejected: pd.DataFrame


def check_tables(
    inputs: Mapping[str, Input | None], reading: Reading | None = None, keys_only: bool = False
) -> dict[str, Checked]:
    """Check the inputs that are given, and report the faults of all of them together.

    With `keys_only`, columns that do not identify a row are left out.
    """
    checked, faults, seen = {}, list[InputError](), set[str]()
    reading, asked = reading or Reading(), set[str]()
    for name, table in TABLES.items():
        if (source := inputs.get(name)) is not None:
            own = reading.options(name)
            declared = own.attributes.get(name, ())
            table = table.keys_only() if keys_only else table.with_attributes(declared)
            asked |= set(WantedTable(name, table, own).mapped.values()) - {""}
            try:
                parsed = parse_all(source, name, table, reading, seen)
                checked[name] = _distinct(name, table, parsed)
            except InputError as error:
                faults.append(error)
    if faults:
        skippable = all(isinstance(fault, InvalidRows) for fault in faults)
        advice = " Fix those rows, or pass --skip-invalid to load the rest." if skippable else ""
        if checked and not skippable and " --" in "".join(map(str, faults)):
            advice = " A flag holds for all the files of a load, so load that table by itself."
        raise InputError("\n".join([*map(str, faults), f"Nothing was loaded.{advice}"]))
    for ours, theirs in (reading.flags.get("columns") or {}).items():
        if theirs in asked and letters(theirs) not in seen:
            raise InputError(f"No file has the column {theirs!r} that --column gives for {ours}.")
    return checked


def parse_all(
    source: Input, name: str, table: Table, reading: Reading, seen: set[str] | None = None
) -> Parsed:
    """The rows of one or more files, in order. The names of their columns are added to `seen`."""
    parts: list[Parsed] = []
    for one in sources_of(source):
        path = one if isinstance(one, Path) else None
        wanted = WantedTable(name, table, reading.options(name, path), partition_of(path or Path()))
        sheet = read(one, wanted)
        if seen is not None:
            seen.update(map(letters, [*sheet.rows.columns, *wanted.partition]))
        parts.append(parse(sheet, wanted))
        # A missing column keeps stored values and a blank cell clears them, so the two cannot mix.
        if unshared := set(parts[0].rows) ^ set(parts[-1].rows):
            raise InputError(
                f"{sheet.name} and the first file of {wanted.name} differ in having a column "
                f"{min(unshared)!r}. Load them one after the other."
            )
    if not parts:
        raise InputError(f"The list of files for {name} is empty.")
    return Parsed(*(pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True)))


def _distinct(name: str, table: Table, parsed: Parsed) -> Checked:
    """One row per key: the last, as if the rows had been loaded one after another."""
    rows = parsed.rows
    if len(table.users) == 2:
        first, second = table.users
        rows = rows[rows[first] != rows[second]]
    if name == "friends":
        swap = rows["user"] > rows["friend"]
        rows = rows.assign(
            user=rows["user"].mask(swap, rows["friend"]),
            friend=rows["friend"].mask(swap, rows["user"]),
        )
    # Most times are unique, so comparing them first spares comparing most ids.
    alike = rows[rows["time"].duplicated(keep=False)] if "time" in rows else rows
    repeated = alike.index[alike.duplicated([c for c in table.key if c in rows], keep="last")]
    return Checked(
        rows.drop(repeated) if len(repeated) else rows,
        given=len(parsed.rows) + len(parsed.rejected),
        repeated=len(repeated),
        self_ties=len(parsed.rows) - len(rows),
        rejected=parsed.rejected,
    )
