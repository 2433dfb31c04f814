"""One sheet as a typed table, and what is wrong with any of its rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.schema.status_words import MISSING, NULLS
from swaygraph.utils.arrays import Bools
from swaygraph.utils.progress import log
from swaygraph_loaders.readers.cells import PARSERS, may_hold
from swaygraph_loaders.readers.headers import WantedTable, letters
from swaygraph_loaders.readers.sheets import InvalidRows, Sheet
from swaygraph_loaders.validation import timestamps
from swaygraph_loaders.validation.columns import our_cells
from swaygraph_loaders.validation.ids import DAMAGED
from swaygraph_loaders.validation.reshaping import spelled_out

_CLOCK_SKEW = 5 * 60_000
_IN_ORDER = [("since", "until"), ("opens_at", "closes_at")]


class Problem(NamedTuple):
    """Which rows have a fault, what it is, and the column to quote from them."""

    rows: Bools
    cause: str
    column: str | None = None


class Parsed(NamedTuple):
    """The good rows, typed; and the others as text, with their table, file, line and reason."""

    rows: pd.DataFrame
    rejected: pd.DataFrame


def parse(sheet: Sheet, wanted: WantedTable) -> Parsed:
    """Blank rows are passed over. A faulty one is an error, unless such rows are to be skipped."""
    sheet, options = spelled_out(sheet, wanted), wanted.options
    cells = our_cells(sheet, wanted)
    for name in cells if options.missing else ():
        cells[name] = cells[name].mask(_says(cells[name], options.missing))
    filled = np.logical_or.reduce([cells[name].notna() for name in cells])
    if "status" in cells and any(words := (options.yes, options.no, options.ignore)):
        yes, no, ignored = (_says(cells["status"], given) for given in words)
        log.info("%s: the status of %d rows is ignored.", sheet.name, (filled & ignored).sum())
        cells["status"], filled = cells["status"].mask(yes, "yes").mask(no, "no"), filled & ~ignored
    broken = {cause: cells.index.isin(lines) for cause, lines in sheet.malformed.items() if lines}
    if not (kept := np.logical_or.reduce([filled, *broken.values()])).all():
        cells = cells[kept]
    lines, cells = cells.index, cells.reset_index(drop=True)

    if "capacity" in cells:  # seats are whole, so 1,200 and 1.200 have one reading
        cells["capacity"] = cells["capacity"].replace(r"[.,](\d{3})\b", r"\1", regex=True)
    rows, found = _typed(sheet, cells, wanted)
    for name in cells:  # a word for a missing value is blank, but not as an id or as text
        if wanted.table.columns[name] not in ("id", "text") and rows[name].hasnans:
            blank = _says(cells[name], NULLS if name == "status" else MISSING)
            cells[name] = cells[name].mask(blank)
    problems, bad = [], np.zeros(len(cells), dtype=bool)
    malformed = [Problem(which[kept], cause) for cause, which in broken.items()]
    found += [*_problems(wanted, cells, rows), *_doubts(sheet, wanted, cells)]
    for problem in malformed + found:
        # A row is blamed for its first fault only: the others often follow from that one.
        if (fresh := problem.rows & ~bad).any():
            problems.append(problem._replace(rows=fresh))
            bad |= fresh
    if problems and (not options.skip_invalid or bad.all()):
        faults = [_describe(problem, sheet, cells, lines) for problem in problems]
        # Many values that cannot be read are a spelling, and skipping would lose good rows.
        unread = sum(problem.rows.sum() for problem in problems if problem.column)
        skippable = unread <= len(bad) / 100 and all(p.column != "status" for p in problems)
        raise (InvalidRows if skippable and not bad.all() else InputError)("\n".join(faults))

    reasons = pd.Series(None, cells.index[bad], "str")
    for problem in problems:
        reasons = reasons.mask(problem.rows[bad], problem.cause)
    where = {"table": wanted.name, "file": sheet.name, "line": lines[bad], "reason": reasons}
    rejected = cells[bad].astype("str").assign(**where)
    if "status" in rows:
        rows["status"] = rows["status"].fillna(True)
    return Parsed(rows[~bad].reset_index(drop=True) if problems else rows, rejected)


def _says(cells: pd.Series, words: Sequence[str]) -> Bools:
    return np.asarray(cells.astype("str").str.lower().fillna("").isin(words))


def _typed(
    sheet: Sheet, cells: pd.DataFrame, wanted: WantedTable
) -> tuple[pd.DataFrame, list[Problem]]:
    kinds, options = wanted.table.columns, wanted.options
    typed = {
        name: PARSERS[kinds[name]].parse(cells[name], options)
        for name in cells
        if kinds[name] != "time"
    }
    timed = [name for name in cells if name not in typed]
    spelled = [name for name in timed if cells[name].dtype == "str"]
    problems = []
    for group in filter(None, [spelled, *([name] for name in timed if name not in spelled)]):
        try:
            read = timestamps.parse_times(pd.concat([cells[name] for name in group]), options)
        except InputError as error:
            raise InputError(f"{sheet.name}: {error}") from error
        for at, name in enumerate(group):
            part = slice(at * len(cells), (at + 1) * len(cells))
            typed[name] = pd.Series(read.millis[part], copy=False)
            clocks = f"a value of {name} that the clocks in {options.timezone or 'its zone'}"
            advice = "pass --repeated-hour first or second"
            problems += [
                Problem(read.skipped[part], f"{clocks} skipped (check --timezone)", name),
                Problem(read.repeated[part], f"{clocks} showed twice ({advice})", name),
            ]
    return pd.DataFrame({name: typed[name] for name in cells}, copy=False), problems


def _problems(wanted: WantedTable, cells: pd.DataFrame, rows: pd.DataFrame) -> Iterator[Problem]:
    def problem(which: pd.Series, cause: str, column: str | None = None) -> Problem:
        return Problem(which.to_numpy(bool, na_value=False), cause, column)

    for name in rows:
        kind = wanted.table.columns[name]
        if name in wanted.table.needed or name == "time":
            yield problem(cells[name].isna(), f"no {name}")
        expected = timestamps.EXPECTED if kind == "time" else PARSERS[kind].expected
        unreadable = cells[name].notna() & rows[name].isna()
        yield problem(unreadable, f"a value of {name} that is not {expected}", name)
    if "time" in rows:
        yield problem(rows["time"] > times.now() + _CLOCK_SKEW, "a time in the future", "time")
    if "price" in rows:
        yield problem(rows["price"] < 0, "a negative price", "price")
    if "capacity" in rows:
        odd = (rows["capacity"] % 1 > 0) | (rows["capacity"] < 0) | (rows["capacity"] > 2**53)
        yield problem(odd, "a capacity that is not a number of seats", "capacity")
    if "latitude" in rows:
        half = cells["latitude"].isna() != cells["longitude"].isna()
        yield problem(half, "only one of latitude and longitude")
    for first, last in _IN_ORDER:
        if first in rows and last in rows:
            yield problem(rows[last] < rows[first], f"{last} before {first}", last)


def _doubts(sheet: Sheet, wanted: WantedTable, cells: pd.DataFrame) -> Iterator[Problem]:
    """Cells that have a reading, but probably not the one that was meant."""
    for name in wanted.table.ids if sheet.escaped else ():
        for cause, (pattern, byte) in DAMAGED.items():
            if may_hold(cells[name], byte):
                damaged = cells[name].str.fullmatch(pattern).to_numpy(bool)
                yield Problem(damaged, f"a value of {name} that {cause}", name)
    if "status" in cells:
        theirs = sheet.rows.columns[wanted.positions(sheet.name, list(sheet.rows))["status"]]
        if letters(theirs) != "status":
            cause = "no answer (say what a blank means, with --yes '', --no '' or --ignore '')"
            yield Problem(cells["status"].isna().to_numpy(), cause, "status")


def _describe(problem: Problem, sheet: Sheet, cells: pd.DataFrame, lines: pd.Index) -> str:
    count, quoted = problem.rows.sum(), ""
    if problem.column:
        values = cells.loc[problem.rows, problem.column].dropna().unique()[:5]
        quoted = ": " * bool(len(values)) + ", ".join(repr(str(value)[:60]) for value in values)
    return (
        f"{sheet.name}: {count:,} of {len(cells):,} rows {'has' if count == 1 else 'have'} "
        f"{problem.cause} (first at {sheet.unit} {lines[problem.rows.argmax()]}){quoted}."
    )
