"""Taking our columns from a sheet, and refusing to overlook one that would change its meaning."""

import re

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.status_words import STATUSES
from swaygraph.schema.tables import NODE_TABLES, TABLES, TIE_TABLES
from swaygraph.utils.escaping import unescaped
from swaygraph.utils.progress import log
from swaygraph_loaders.readers.cells import has_lost_digits, may_hold, tidy, unquoted
from swaygraph_loaders.readers.headers import WantedTable, letters
from swaygraph_loaders.readers.sheets import Sheet
from swaygraph_loaders.validation.kinds import telling_values
from swaygraph_loaders.validation.reshaping import SAMPLE, whole_time

_TIME_WORDS = r"time|date|stamp|when|day|week|month|year|(?:ed|[\s_-])(?:at|on)$"
_TIME_SHAPES = r"\d+[-/.]\w+[-/.]\d+|\d:\d\d|\b(?:19|20)\d\d\b|^\d{8,19}(?:\.\d+)?$"
_ITEMS = {"item", "itemid", "event", "eventid"}
_ENDS = {"until", "starts_at", "closes_at"}  # without them, a tie or an event never ends
_CONSENT = r"opt(?:ed)?(?:in|out)|unsubscribe|donot(?:contact|e?mail|call)|consent|cancontact"


def our_cells(sheet: Sheet, wanted: WantedTable) -> pd.DataFrame:
    """The table's columns under our names, tidied."""
    header = [str(name).strip() for name in sheet.rows.columns]
    places = wanted.positions(sheet.name, header)
    if ("latitude" in places) != ("longitude" in places):
        raise InputError(f"{sheet.name} needs both latitude and longitude, or neither.")
    columns, cells = [column for _, column in sheet.rows.items()], {}
    others = {n: columns[at] for at, n in enumerate(header) if n and at not in places.values()}
    for ours, at in places.items():
        if wanted.table.columns[ours] == "id" and has_lost_digits(columns[at]):
            raise InputError(
                f"{sheet.name}: the column {header[at]!r} holds numbers too large to have kept all "
                "their digits. Export it again as text, or as integers."
            )
        cells[ours] = _tidied(sheet, columns[at])
        if wanted.table.columns[ours] == "time":
            cells[ours] = whole_time(header[at], cells[ours], others)
    ids = [cells[ours] for ours in wanted.table.ids]
    if sheet.escaped and wanted.name in TABLES and all(map(_is_quoted, ids)):
        cells = {ours: unquoted(column.astype("str")) for ours, column in cells.items()}
    ignored = set(map(letters, wanted.options.ignore_columns))
    others = {name: column for name, column in others.items() if letters(name) not in ignored}
    allowed = {ours for ours in wanted.table.columns if wanted.mapped.get(ours) != ""}
    rows = pd.DataFrame(cells, copy=False)
    for name, column in others.items():
        if missed := _missed(name, column, allowed - set(places), wanted):
            raise InputError(
                f"{sheet.name} has no column {missed!r}, but the column {name!r} may hold that. "
                f"Pass --column '{missed}={name}' to use it, or --column {missed}= if it has none."
            )
        if wanted.options.item and letters(name) in _ITEMS and column.nunique() > 1:
            raise InputError(f"{sheet.name} has its own items in {name!r}, so drop --item.")
        if "contactable" in allowed - set(places) and re.search(_CONSENT, letters(name)):
            raise InputError(
                f"{sheet.name}: the column {name!r} may say who can be contacted, and is not read, "
                "so all of them would be invited. Add a column contactable, with true and false. "
                f"If all may be invited, pass --ignore-column {name!r}, or take it out."
            )
        if "status" in allowed or (wanted.name in TIE_TABLES and "until" in allowed):
            _refuse_kinds(sheet, name, column, rows)
    unused = ", ".join(repr(name) for name in others if name not in wanted.constants)
    if unused and wanted.options.header is None and wanted.options.unfold is None:
        advice = " For when a tie began, pass --column since=NAME." * ("since" in allowed - {*rows})
        log.warning("%s: not using the columns %s.%s", sheet.name, unused, advice)
    if sheet.escaped:
        rows = _unescaped(rows, wanted)
    own = [at for at in places.values() if header[at] not in wanted.constants]
    if sheet.unit == "line" and len(own) > 1:  # files joined end to end repeat their header
        again = np.logical_and.reduce([columns[at] == columns[at].name for at in own])
        return rows[~again] if again.any() else rows
    return rows


def _tidied(sheet: Sheet, column: pd.Series) -> pd.Series:
    try:
        return tidy(column)
    except (ValueError, NotImplementedError) as error:
        raise InputError(
            f"{sheet.name}: the column {column.name!r} is not text: {error}"
        ) from error


def _is_quoted(cells: pd.Series) -> bool:
    """Neo4j Browser exports text within quotes of its own, besides those of CSV."""
    return may_hold(cells, '"') and bool(cells.dropna().str.fullmatch('".*"').all())


def _missed(name: str, column: pd.Series, absent: set[str], wanted: WantedTable) -> str | None:
    """The absent column that this may be, if a result would be wrong without it."""
    if "time" in absent:
        sample = column.head(SAMPLE).dropna().astype("str")
        if re.search(_TIME_WORDS, name.lower()) or sample.str.contains(_TIME_SHAPES).mean() > 0.5:
            return "time"
    return ours if (ours := wanted.loosely(name)) in absent & _ENDS else None


def _refuse_kinds(sheet: Sheet, name: str, column: pd.Series, rows: pd.DataFrame) -> None:
    if not (values := telling_values(name, column, rows)):
        return
    shown = ", ".join(repr(value[:60]) for value in values[:5])
    is_answer = "item" in rows and "status" not in rows and values[0].lower() in STATUSES
    use = f"If it is the user's answer, pass --column 'status={name}'. " if is_answer else ""
    if "item" in rows and "kind" not in rows and not is_answer:
        use = f"If it is the kind of action, pass --column 'actions.kind={name}'. "
    raise InputError(
        f"{sheet.name}: the column {name!r} holds answers or kinds, such as {shown}, "
        f"which would all count alike. {use}If only some rows count, keep those and take that "
        f"column out. If every row counts, pass --ignore-column {name!r}, or take it out."
    )


def _unescaped(rows: pd.DataFrame, wanted: WantedTable) -> pd.DataFrame:
    plain = {name: unescaped(cells) for name, cells in rows.items() if may_hold(cells, "'")}
    for role in NODE_TABLES:
        names = [name for name in getattr(wanted.table, role) if name in plain]
        marked = [rows[n][rows[n] != plain[n]] for n in names if not rows[n].equals(plain[n])]
        if marked and (find := wanted.options.literal_ids):
            literal = find(pd.concat(marked, ignore_index=True).dropna().drop_duplicates(), role)
            plain |= {
                name: plain[name].mask(rows[name].isin(literal), rows[name]) for name in names
            }
    return pd.DataFrame(dict(rows.items()) | plain, copy=False)
