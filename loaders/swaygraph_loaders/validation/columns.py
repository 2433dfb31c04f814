"""Taking our columns from a sheet, and refusing to overlook one that would change its meaning."""

import re

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.status_words import STATUSES
from swaygraph.schema.tables import NODE_TABLES
from swaygraph.utils.escaping import unescaped
from swaygraph.utils.progress import log
from swaygraph_loaders.readers.cells import has_lost_digits, may_hold, tidy
from swaygraph_loaders.readers.headers import WantedTable, letters
from swaygraph_loaders.readers.sheets import Sheet
from swaygraph_loaders.validation.kinds import telling_values
from swaygraph_loaders.validation.timestamps import CLOCK_ONLY

_TIME_WORDS = r"time|date|stamp|when|day|week|month|year|(?:ed|[\s_-])(?:at|on)$"
_TIME_SHAPES = r"\d+[-/.]\w+[-/.]\d+|\d:\d\d|\b(?:19|20)\d\d\b|^\d{8,19}(?:\.\d+)?$"
_SAMPLE = 1000
_ENDS = {"until", "starts_at", "closes_at"}  # without them, a tie or an event never ends
_TIES = ("friends", "follows")
_CONSENT = r"opt(?:ed)?(?:in|out)|unsubscribe|donot(?:contact|e?mail|call)|consent|cancontact"


def our_cells(sheet: Sheet, wanted: WantedTable) -> pd.DataFrame:
    """The table's columns under our names, tidied."""
    header = list(sheet.rows.columns)
    places = wanted.positions(sheet.name, header)
    if ("latitude" in places) != ("longitude" in places):
        raise InputError(f"{sheet.name} needs both latitude and longitude, or neither.")
    cells = {}
    for ours, at in places.items():
        column = sheet.rows.iloc[:, at]
        if wanted.table.columns[ours] == "id" and has_lost_digits(column):
            raise InputError(
                f"{sheet.name}: the column {header[at]!r} holds numbers too large to have kept all "
                "their digits. Export it again as text, or as integers."
            )
        cells[ours] = _tidied(sheet, column)
    others = {
        str(name).strip(): sheet.rows.iloc[:, at]
        for at, name in enumerate(header)
        if at not in places.values() and str(name).strip()
    }
    date = next((name for name in others if letters(name) in ("date", "day")), None)
    if date and "time" in cells and _are_clock_times(cells["time"]):
        days = _tidied(sheet, others.pop(date)).astype("str")
        cells["time"] = days.str.cat(cells["time"], " ").fillna(days)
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
        if "contactable" in allowed - set(places) and re.search(_CONSENT, letters(name)):
            raise InputError(
                f"{sheet.name}: the column {name!r} may say who can be contacted, and is not read, "
                "so all of them would be invited. Add a column contactable, with true and false. "
                f"If all may be invited, pass --ignore-column {name!r}, or take it out."
            )
        if "status" in allowed or (wanted.name in _TIES and "until" in allowed):
            _refuse_kinds(sheet, name, column, rows)
    if others and wanted.options.header is None and wanted.options.unfold is None:
        log.warning("%s: not using the columns %s.", sheet.name, ", ".join(map(repr, others)))
    if sheet.escaped:
        rows = _unescaped(rows, wanted)
    if sheet.unit == "line" and len(places) > 1:  # files joined end to end repeat their header
        # Not the time, which may have been joined from two columns.
        named = {ours: str(header[at]).strip() for ours, at in places.items() if ours != "time"}
        again = [cells[ours] == name for ours, name in named.items()]
        if (repeated := pd.concat(again, axis=1).all(axis=1)).any():
            return rows[~repeated]
    return rows


def _tidied(sheet: Sheet, column: pd.Series) -> pd.Series:
    try:
        return tidy(column)
    except (ValueError, NotImplementedError) as error:
        raise InputError(
            f"{sheet.name}: the column {column.name!r} is not text: {error}"
        ) from error


def _are_clock_times(cells: pd.Series) -> bool:
    sample = cells.head(_SAMPLE).dropna().astype("str")
    return bool(sample.str.fullmatch(CLOCK_ONLY).mean() > 0.5)


def _missed(name: str, column: pd.Series, absent: set[str], wanted: WantedTable) -> str | None:
    """The absent column that this may be, if a result would be wrong without it."""
    if "time" in absent:
        sample = column.head(_SAMPLE).dropna().astype("str")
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
