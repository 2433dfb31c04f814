"""Checking a whole input, before any of it is written."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from swaygraph.errors import InputError
from swaygraph.schema.tables import TABLES, Table
from swaygraph.utils.progress import log
from swaygraph_loaders.options import ReadOptions
from swaygraph_loaders.readers.headers import WantedTable, letters
from swaygraph_loaders.readers.reading import Input, read, sources_of
from swaygraph_loaders.readers.sheets import InvalidRows
from swaygraph_loaders.validation.parsing import ROUNDED, Parsed, parse

_FOOTER = r"(?i)(?:grand |sub)?totals?:?|sum:?|```"


class Checked(NamedTuple):
    """`rejected` has the skipped rows as text, under our column names."""

    rows: pd.DataFrame
    given: int
    repeated: int
    self_ties: int
    rejected: pd.DataFrame


def check_tables(
    inputs: Mapping[str, Input | None],
    options: ReadOptions | Mapping[str, ReadOptions] | None = None,
    keys_only: bool = False,
) -> dict[str, Checked]:
    """Check the inputs that are given, and report the faults of all of them together.

    `options` may be by table. With `keys_only`, columns that do not identify a row are left out.
    """
    checked, faults, seen = {}, list[InputError](), set[str]()
    asked: dict[str, str] = {}
    for name, table in TABLES.items():
        if (source := inputs.get(name)) is not None:
            own = options[name] if isinstance(options, Mapping) else options or ReadOptions()
            whole = table.with_attributes(own.attributes.get(name, ()))
            wanted = WantedTable(name, table.keys_only() if keys_only else whole, own)
            asked |= wanted.mapped
            try:
                checked[name] = _distinct(name, wanted.table, parse_all(source, wanted, seen))
            except InputError as error:
                faults.append(error)
    if faults:
        skippable = all(isinstance(fault, InvalidRows) for fault in faults)
        advice = " Fix those rows, or pass --skip-invalid to load the rest." if skippable else ""
        raise InputError("\n".join([*map(str, faults), f"Nothing was loaded.{advice}"]))
    for ours, theirs in asked.items():
        if theirs and letters(theirs) not in seen:
            raise InputError(f"No file has the column {theirs!r} that --column gives for {ours}.")
    return checked


def parse_all(source: Input, wanted: WantedTable, seen: set[str] | None = None) -> Parsed:
    """The rows of one or more files, in order. The names of their columns are added to `seen`."""
    parts: list[Parsed] = []
    for one in sources_of(source):
        sheet = read(one, wanted)
        if seen is not None:
            seen.update(map(letters, sheet.rows.columns))
        parts.append(parse(sheet, wanted))
        # A missing column keeps stored values and a blank cell clears them, so the two cannot mix.
        if unshared := set(parts[0].rows) ^ set(parts[-1].rows):
            raise InputError(
                f"{sheet.name} and the first file of {wanted.name} differ in having a column "
                f"{min(unshared)!r}. Load them one after the other."
            )
    if not parts:
        raise InputError(f"The list of files for {wanted.name} is empty.")
    return Parsed(*(pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True)))


def warn_of_spoilt_ids(ids: pd.Index, role: str) -> None:
    """Ids stay as typed, but these were probably not typed so. `ids` has no repeats."""
    if rounded := int(ids.str.fullmatch(ROUNDED).sum()):
        log.warning(
            "%d ids of %s look like 1.23E+18: a spreadsheet may have rounded them, and made "
            "several into one. If so, export them again as text.",
            *(rounded, role),
        )
    if ids.str.fullmatch(_FOOTER).any():
        log.warning("One of the %s is called Total or the like. Is that row a footer?", role)
    values = pa.array(ids)
    accented = values.filter(pc.invert(pc.string_is_ascii(values)))
    if twins := len(accented) - len(pc.unique(pc.utf8_normalize(accented, "NFD"))):
        log.warning(
            "%d ids of %s differ from another only in having an accent as a separate character. "
            "They are kept apart, unless you pass --compose-accents.",
            *(twins, role),
        )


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
    repeated = rows.duplicated([column for column in table.key if column in rows], keep="last")
    return Checked(
        rows[~repeated] if repeated.any() else rows,
        given=len(parsed.rows) + len(parsed.rejected),
        repeated=int(repeated.sum()),
        self_ties=len(parsed.rows) - len(rows),
        rejected=parsed.rejected,
    )
