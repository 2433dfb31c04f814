"""Values that a file spreads over several columns, or packs into one cell."""

import re
from dataclasses import replace

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.tables import TIE_TABLES
from swaygraph_loaders.readers.cells import BRACKETED, has_lists, members, tidy
from swaygraph_loaders.readers.headers import WantedTable, letters
from swaygraph_loaders.readers.sheets import Sheet

SAMPLE = 1000
_CLOCK = r"(?i)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)?"
_UNITS = ("year", "month", "day", "hour", "minute", "second")


def whole_time(name: str, cells: pd.Series, others: dict[str, pd.Series]) -> pd.Series:
    """A year or a time of day, joined with the rest of its moment, which is taken from `others`."""
    theirs = {letters(other): other for other in others}
    name, stem = letters(name), letters(name).removesuffix("year")
    if name.endswith("year") and {f"{stem}month", f"{stem}day"} <= theirs.keys():
        month, day, *clock = (
            tidy(others.pop(theirs[stem + unit])).str.pad(2, "left", "0")
            for unit in _UNITS[1:]
            if stem + unit in theirs
        )
        days = cells.str.cat([month, day], "-")
        whole = days.str.cat(clock[0].str.cat(clock[1:], ":"), " ") if clock else days
        return whole.fillna(days).fillna(cells)
    dates = [theirs[key] for key in (name.replace("time", "date"), "date", "day") if key in theirs]
    if dates and cells.head(SAMPLE).dropna().astype("str").str.fullmatch(_CLOCK).mean() > 0.5:
        date = theirs["year"] if {"year", "month", "day"} <= theirs.keys() else dates[0]
        days = whole_time(date, tidy(others.pop(date)).astype("str"), others)
        return days.str.cat(cells, " ").fillna(days)
    return cells


def spelled_out(sheet: Sheet, wanted: WantedTable) -> Sheet:
    """The sheet with its constant columns, and with a row for each member of a list of ids."""
    rows = sheet.rows
    for name, value in wanted.constants.items():
        if letters(name) not in map(letters, rows.columns):  # a blank row stays blank
            same = pd.Series(value, rows.index, "str")
            same = same.mask((sheet.rows == "").all(axis=1)) if sheet.escaped else same
            rows = rows.assign(**{name: same})
    places = wanted.positions(sheet.name, list(rows.columns))
    for at in (places[ours] for ours in wanted.table.ids):
        if (lists := _lists(sheet, rows.iloc[:, at], wanted)) is not None:
            each = rows.set_axis(range(rows.shape[1]), axis=1)
            each[at] = lists
            each = each.explode(at)
            rows = each[tidy(each[at]).notna().to_numpy()].set_axis(rows.columns, axis=1)
    return replace(sheet, rows=rows)


def _lists(sheet: Sheet, cells: pd.Series, wanted: WantedTable) -> pd.Series | None:
    if has_lists(cells):
        return pd.Series(cells.tolist(), cells.index, object)
    if wanted.name not in TIE_TABLES:
        return None
    sample, split = tidy(cells.head(SAMPLE)).dropna().astype("str"), wanted.options.split
    if sample.str.fullmatch(BRACKETED).all() and sample.str.contains("[,'\"]").any():  # no GUIDs
        return tidy(cells).map(members, na_action="ignore")
    if split and (text := tidy(cells)).str.contains(split, regex=False).any():
        return text.str.split(split, regex=False)
    # Text is a list if it is made of numbers or of the file's other ids, or if its header says so.
    for mark in "|;, ":
        if len(lists := sample[sample.str.contains(mark, regex=False)]):
            known = set(sheet.rows.head(SAMPLE).astype("str").to_numpy().ravel())
            parts = lists.str.split(mark, regex=False).explode().str.strip()
            is_plural = re.search(r"(?:friend|follower|followee|id)s$", letters(cells.name))
            if is_plural or (parts.isin(known) | parts.str.isdigit()).mean() > 0.9:
                raise InputError(
                    f"{sheet.name}: the column {cells.name!r} holds lists, such as "
                    f"{lists.iloc[0][:60]!r}. For a tie with each member, pass --split '{mark}'."
                )
    return None
