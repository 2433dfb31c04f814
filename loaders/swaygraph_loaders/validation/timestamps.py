"""Times, however they are spelled. Where a spelling has two readings, neither is guessed."""

import re
from contextlib import suppress
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from swaygraph.errors import InputError
from swaygraph.schema.read_options import MILLISECONDS_PER, ORDERS
from swaygraph.times import DAY, HOUR, zone_abbreviations
from swaygraph.utils.arrays import Bools, Ints, batches
from swaygraph_loaders.options import ReadOptions

EXPECTED = (
    "an ISO 8601 time like 2024-05-01T10:00:00Z, an epoch time, or a date in a known spelling "
    "(for another, pass --time-format: a pattern, epoch-seconds, or spreadsheet for day numbers)"
)

_NONE = np.iinfo(np.int64).min  # NaT
_BLOCK = 50_000
_YEAR_1, _YEAR_10000 = -62_135_596_800_000, 253_402_300_800_000
_SPREADSHEET_EPOCH = -25_569 * DAY
# Epoch numbers from these on are in seconds, ms, µs and ns: each from 1973 to 2286.
_EPOCH_UNITS = {1e8: 1000.0, 1e11: 1.0, 1e14: 1e-3, 1e17: 1e-6}
_COMPACT = (
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])?(?:[0-5]\d){0,2}"
)

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {"sept": 9} | {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 9)
}
# Each brings one spelling nearer to _PARTS.
_REWRITES = [
    (r"[\s\x{a0}\x{202f}]+", " "),
    (r"(\d{4}) \([a-z ]+\)$", r"\1"),  # GMT+0200 (Central European Summer Time)
    (r"^infinity$", "9999-12-31"),
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", ""),
    (r"^([a-z]+ \d\d?) (\d\d:.+) (\d{4})$", r"\1 \3 \2"),  # Apr 03 18:00:07 +0000 2012
    (r"^([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})", r"\2 \1 \3"),  # May 1st, 2024
    (r"^(\d\d?)(?:st|nd|rd|th|\.)?[ /-]([a-z]+)\.?,?[ /-](\d+)", r"\1-\2-\3"),  # 1 May 2024
    (r"^(\d{8})t?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3"),
]
_PARTS = (
    r"^(?P<a>\d{4}|\d\d?)[-/.](?P<b>\d\d?|[a-z]+)[-/.](?P<c>\d{4}|\d\d?)"
    r"(?:(?:t|,? |,? at )(?P<hour>\d\d?)(?::(?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,3})\d{0,6})?)?(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r" ?(?P<zone>z|utc|gmt)?(?:(?P<sign>[+-])(?P<zone_hour>\d\d)(?::?(?P<zone_minute>\d\d))?)?"
    r" ?\[?(?P<name>[a-z][\w/+-]*)?\]?)?$"
)


class ParsedTimes(NamedTuple):
    """Epoch milliseconds, null where unreadable; and which of those a change of clocks spoilt."""

    millis: pd.arrays.IntegerArray
    skipped: Bools
    repeated: Bools


class _Clock:
    """What has been read so far. A time that is not `absolute` is what a local clock showed."""

    def __init__(self, length: int) -> None:
        self.millis = np.full(length, _NONE)
        self.absolute, self.tried = np.zeros((2, length), dtype=bool)
        self.zoned: list[tuple[str, Ints]] = []  # the rows that name each zone

    def set(self, rows: Ints | slice | pd.Index, millis: Ints, absolute: Bools | bool) -> None:
        self.millis[rows] = np.where((millis >= _YEAR_1) & (millis < _YEAR_10000), millis, _NONE)
        self.absolute[rows] = absolute
        self.tried[rows] = True

    def unread(self, text: pd.Series) -> pd.Series:
        return text[~self.tried & text.notna().to_numpy()]


def parse_times(cells: pd.Series, options: ReadOptions) -> ParsedTimes:
    """`cells` should be all the times of one file, since any may show which part is the month."""
    clock = _Clock(len(cells))
    if types.is_datetime64_any_dtype(cells):
        clock.set(slice(None), _millis(cells), cells.dt.tz is not None)
    else:
        text = cells.reset_index(drop=True)
        if options.pattern:
            _read_pattern(clock, text.dropna(), options.pattern)
        else:
            _read_iso(clock, text)
            _read_numbers(clock, clock.unread(text), options.time_format)
        _read_spelled(clock, clock.unread(text), options)
    return _in_zone(clock, options)


def _millis(moments: pd.Series) -> Ints:
    naive = moments if moments.dt.tz is None else moments.dt.tz_convert(None)
    return np.asarray(naive.to_numpy("datetime64[ms]").view(np.int64))


def _read_pattern(clock: _Clock, text: pd.Series, pattern: str) -> None:
    text = text[text.str.contains(r"\d")]  # pandas would take "now" for a time
    for rows in batches(len(text), _BLOCK):
        block = text.iloc[rows]
        try:
            found = pd.to_datetime(block, format=pattern, utc=True, errors="coerce").dropna()
        except (ValueError, re.error) as error:
            raise InputError(f"--time-format is not a usable pattern: {error}") from error
        clock.set(found.index, _millis(found), "%z" in pattern.lower())


def _read_iso(clock: _Clock, text: pd.Series) -> None:
    """For speed only: Arrow reads a block that is all in one form, and leaves any other."""
    values = pa.array(text)
    for rows in batches(len(text), _BLOCK):
        block = values[rows]
        form = re.fullmatch(r"\d{4}-\d\d-\d\d(?:.[\d:.]+([Z+-].*)?)?", str(block[0]))
        if form:
            with suppress(pa.ArrowInvalid):
                micros = block.cast(pa.timestamp("us", "UTC" if form[1] else None)).cast(pa.int64())
                millis = np.asarray(micros.fill_null(_NONE)) // 1000
                clock.set(rows, millis, bool(form[1]))


def _read_numbers(clock: _Clock, text: pd.Series, unit: str | None) -> None:
    text = text[text.str.fullmatch(r"-?[0-9]{1,19}(?:[.,][0-9]+)?(?:[eE]\+?[0-9]{1,2})?")]
    # 1.71559E+12 has lost its hours. Among longer numbers, 1.7e+09 has only lost its zeros.
    if (short := text.str.fullmatch(r"\d(?:[.,]\d{1,6})?[eE].*")).any():
        text = text[~(short & (short.all() | text.str.contains("E+", regex=False)))]
    numbers = np.asarray(pa.array(text.str.replace(",", ".")).cast(pa.float64()))
    if unit in MILLISECONDS_PER:
        millis = numbers * MILLISECONDS_PER[unit]
        if unit == "spreadsheet":  # a day's fraction is seldom written to more than the second
            millis = np.where(numbers > 60, millis.round(-3) + _SPREADSHEET_EPOCH, np.nan)
    else:
        compact = text.str.fullmatch(_COMPACT)
        lengths = text.str.len()
        if compact.mean() > 0.5:
            if (unsure := compact & lengths.isin([10, 12])).any():
                raise InputError(
                    f"{text[unsure].iloc[0]} may be a date or an epoch time. Pass --time-format "
                    "with a pattern like %Y%m%d%H%M, or epoch-seconds or epoch-milliseconds."
                )
            return  # they are dates, like 20240501
        sizes = [(numbers >= least) & (numbers < 100 * least) for least in _EPOCH_UNITS]
        millis = numbers * np.select(sizes, list(_EPOCH_UNITS.values()), np.nan)
    # The allowance keeps 0.001 s, which a float holds as a little less, from becoming 0 ms.
    whole = np.nan_to_num(np.floor(millis + 1e-3), nan=_YEAR_10000).clip(2 * _YEAR_1, _YEAR_10000)
    clock.set(text.index, whole.astype(np.int64), unit != "spreadsheet")


def _read_spelled(clock: _Clock, text: pd.Series, options: ReadOptions) -> None:
    text = text[text.str.len() < 80]
    if options.pattern:  # which is then the only spelling, but for ISO 8601
        text = text[text.str.match(r"\d{4}-\d\d-\d\d") & (not options.pattern.startswith("%Y-%d"))]
    if text.empty:
        return
    codes, distinct = pd.factorize(text)
    spelled = pc.utf8_lower(pa.array(distinct))
    for pattern, replacement in _REWRITES:
        spelled = pc.replace_substring_regex(spelled, pattern, replacement)
    found = pa.table({"": pc.extract_regex(spelled, _PARTS)}).flatten().to_pandas()
    parts = found.rename(columns=lambda name: name[1:]).fillna("").astype("str")

    days = _days(parts, distinct, options.time_format)
    hour, minute, second, zone_hour, zone_minute = (
        _integers(parts[name]) for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    halved, afternoon = (parts["half"] != "").to_numpy(), (parts["half"] == "p").to_numpy()
    valid = (days != _NONE) & (minute < 60) & (second < 60) & (zone_hour < 24) & (zone_minute < 60)
    valid &= np.where(halved, (hour >= 1) & (hour <= 12), hour < 24)
    hour = np.where(halved, hour % 12 + 12 * afternoon, hour)
    offset = (zone_hour * 60 + zone_minute) * np.where(parts["sign"] == "-", -1, 1)
    absolute = ((parts["zone"] != "") | (parts["sign"] != "")).to_numpy(copy=True)
    names = parts["name"].mask(absolute, "")  # an offset says more than a name beside it
    if (names != "").any():
        offsets = zone_abbreviations(options.timezone)
        zones = {zone.lower(): zone for zone in available_timezones() if "/" in zone}
        valid &= names.isin(["", *offsets, *zones]).to_numpy()
        offset += names.map(offsets).fillna(0).to_numpy(np.int64)
        absolute |= (names != "").to_numpy()
        for name in zones.keys() & set(names):
            clock.zoned.append((zones[name], np.asarray(text.index[(names == name).array[codes]])))
    millis = days * DAY + hour * HOUR + (minute - offset) * 60_000 + second * 1000
    millis += _integers(parts["fraction"].str.pad(3, "right", "0"))
    clock.set(text.index, np.where(valid, millis, _NONE)[codes], absolute[codes])


def _integers(digits: pd.Series) -> Ints:
    return np.asarray(pa.array(digits.where(digits.str.isdigit(), "0")).cast(pa.int64()))


def _days(parts: pd.DataFrame, spellings: pd.Index, order: str | None) -> Ints:
    """Days since 1970, from a date's three parts in the order that they were written."""
    a, b, c = (_integers(parts[name]) for name in "abc")
    year_first = (parts["a"].str.len() == 4).to_numpy()
    year_length = np.where(year_first, 4, parts["c"].str.len())
    named = parts["b"].str.isalpha().to_numpy()
    b = np.where(named, parts["b"].where(named).map(_MONTH_NUMBERS, "ignore").fillna(0), b)
    b = b.astype(np.int64)
    either = ~year_first & ~named & (year_length > 1) & (np.maximum(a, b) <= 31) & (a * b > 0)
    if order not in ORDERS and either.any():
        order = _proven_order(a[either], b[either], year_length[either] == 2, spellings[either])
    swapped = either & (order == "month-first")
    month, day = np.where(swapped, a, b), np.select([year_first, swapped], [c, b], a)
    year = np.where(year_first, a, c)
    year = np.where(year_length == 2, year + np.where(year < 69, 2000, 1900), year)  # as POSIX
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    real = (year_length > 1) & (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months)
    return np.where(real, days.astype(np.int64), _NONE)


def _proven_order(a: Ints, b: Ints, short_year: Bools, spellings: pd.Index) -> str:
    day_first, month_first = (a > 12) & (b <= 12), (b > 12) & (a <= 12)
    unsure = (a != b) & (np.maximum(a, b) <= 12)
    if day_first.any() and month_first.any():
        doubt = f"{spellings[day_first][0]!r} has the day first, and {spellings[month_first][0]!r} "
        doubt += "the month"
    elif month_first.any():
        return "month-first"
    elif short_year.any():
        doubt = f"In {spellings[short_year][0]!r}, the day, month and year are ambiguous"
    elif day_first.any() or not unsure.any():
        return "day-first"
    else:
        doubt = f"In {spellings[unsure][0]!r}, the day and the month are ambiguous"
    raise InputError(
        f"{doubt}. Pass --time-format day-first, month-first, or a pattern like '%d/%m/%Y %H:%M'."
    )


def _in_zone(clock: _Clock, options: ReadOptions) -> ParsedTimes:
    millis = clock.millis
    skipped, repeated = np.zeros((2, len(millis)), dtype=bool)
    own = [(options.timezone, np.flatnonzero(~clock.absolute))] if options.timezone else []
    for zone, rows in clock.zoned + own:
        # No zone's rules reach the ends of the calendar, which files use for "always" and "never".
        local = rows[(millis[rows] > _YEAR_1 + DAY) & (millis[rows] < _YEAR_10000 - 2 * DAY)]
        shown = millis[local]
        localize = pd.Series(shown.view("datetime64[ms]")).dt.tz_localize
        one = _millis(localize(ZoneInfo(zone), np.full(len(shown), True), "NaT"))
        other = _millis(localize(ZoneInfo(zone), np.full(len(shown), False), "shift_forward"))
        # A plain date is the start of its day, even where the clocks change at midnight.
        midnight, absent = shown % DAY == 0, one == _NONE
        first, second = np.where(absent, other, np.minimum(one, other)), np.maximum(one, other)
        skipped[local] = absent & ~midnight
        repeated[local] = (first != second) & ~midnight & (options.repeated_hour is None)
        millis[local] = np.where(~midnight & (options.repeated_hour == "second"), second, first)
    missing = (millis == _NONE) | skipped | repeated
    return ParsedTimes(pd.arrays.IntegerArray(millis, missing), skipped, repeated)
