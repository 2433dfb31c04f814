"""Taking our columns from a sheet, and refusing to overlook one that would change its meaning."""

import re

import pandas as pd
from pandas.api import types

from swaygraph.errors import InputError
from swaygraph.progress import log
from swaygraph.words import NO
from swaygraph_loaders.cells import has_lost_digits, tidy
from swaygraph_loaders.headers import Wanted, letters
from swaygraph_loaders.moments import CLOCK_ONLY
from swaygraph_loaders.sheets import Sheet

_TIME_WORDS = r"time|date|stamp|when|day|week|month|year|(?:ed|[\s_-])(?:at|on)$"
_TIME_SHAPES = r"\d+[-/.]\w+[-/.]\d+|\d:\d\d|\b(?:19|20)\d\d\b|^\d{8,19}(?:\.\d+)?$"
_SAMPLE = 1000


def our_cells(sheet: Sheet, wanted: Wanted) -> pd.DataFrame:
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
    absent = {ours for ours in wanted.table.columns if wanted.mapped.get(ours) != ""} - set(places)
    for name, column in others.items():
        _refuse_if_needed(sheet, name, column, absent)
    if others and wanted.options.header is None and wanted.options.unfold is None:
        log.warning("%s: not using the columns %s.", sheet.name, ", ".join(map(repr, others)))
    rows = pd.DataFrame(cells, copy=False)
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


def _refuse_if_needed(sheet: Sheet, name: str, column: pd.Series, absent: set[str]) -> None:
    """Without times there are no forecasts, and without a status every no is a yes."""

    def refuse(ours: str, sign: str) -> InputError:
        return InputError(
            f"{sheet.name} has no column {ours!r}, but {name!r} {sign}. Pass --column "
            f"'{ours}={name}' to use it, or --column {ours}= if the file has no {ours}."
        )

    if "time" in absent:
        sample = column.head(_SAMPLE).dropna().astype("str")
        if re.search(_TIME_WORDS, name.lower()) or sample.str.contains(_TIME_SHAPES).mean() > 0.5:
            raise refuse("time", "may hold times")
    worded = "status" in absent and not types.is_numeric_dtype(column)
    if worded and _tidied(sheet, column).astype("str").str.lower().isin(NO).any():
        raise refuse("status", "holds answers like no")
