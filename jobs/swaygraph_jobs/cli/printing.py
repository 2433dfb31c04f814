"""Results on stdout. pandas is not imported here, so that `swaygraph query` can do without it."""

import csv
import json
import sys
from datetime import date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from swaygraph.utils.escaping import escaped_cell, line_ending

if TYPE_CHECKING:
    import pandas as pd

Cells = list[list[Any]]


def print_rows(rows: "pd.DataFrame", form: str = "table") -> None:
    print_cells([str(name) for name in rows.columns], _cells(rows), form)


def deliver(rows: "pd.DataFrame", out: Path | None, form: str) -> None:
    """To the file, if there is one."""
    from swaygraph_jobs.output.exporting import write_table

    if out:
        write_table(rows, out)
    else:
        print_rows(rows, form)


def print_cells(columns: list[str], rows: Cells, form: str = "table") -> None:
    """Rows of plain values, with None for a missing one."""
    if form == "csv":
        lines = [[escaped_cell(value) for value in row] for row in [columns, *rows]]
        cells = (cell for line in lines for cell in line if isinstance(cell, str))
        ending = line_ending(any("\r" in cell for cell in cells))
        csv.writer(sys.stdout, lineterminator=ending).writerows(lines)
    elif form == "json":
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        _print_table(columns, rows)


def print_json(value: Any) -> None:
    print(as_json(value))


def as_json(value: Any, indent: int | None = None) -> str:
    def spell(other: Any) -> str:
        return other.isoformat() if isinstance(other, date | time) else str(other)

    return json.dumps(value, default=spell, ensure_ascii=False, indent=indent)


def as_records(rows: "pd.DataFrame") -> list[dict[str, Any]]:
    return [dict(zip(rows.columns, row, strict=True)) for row in _cells(rows)]


def print_record(row: "pd.DataFrame") -> None:
    """A table of one row, a line per column."""
    width = max(map(len, row.columns))
    for name, value in zip(row.columns, _cells(row)[0], strict=True):
        print(f"{name:<{width}}  {_shown(value)}")


def _print_table(columns: list[str], rows: Cells) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    kept = []
    for at, name in enumerate(columns):
        values = [row[at] for row in rows if row[at] is not None]
        if values or not rows:
            numbers = all(isinstance(value, int | float) for value in values)
            table.add_column(Text(name), justify="right" if numbers else "left")
            kept.append(at)
    for row in rows:
        table.add_row(*(Text(_shown(row[at])) for at in kept))
    # Wide enough that no id is ever cut short.
    Console(width=100_000).print(table)


def _cells(rows: "pd.DataFrame") -> Cells:
    cells: Cells = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
    return cells


def _shown(value: Any) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        case datetime():
            return value.strftime("%Y-%m-%d %H:%M %Z").strip()
    # Control characters in users' text must not drive the terminal.
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))
