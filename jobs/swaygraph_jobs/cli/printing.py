"""Results on stdout."""

import json
import sys
from datetime import date, datetime, time
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from swaygraph_jobs.exporting import for_spreadsheets


def print_rows(rows: pd.DataFrame, form: str = "table") -> None:
    if form == "csv":
        for_spreadsheets(rows).to_csv(sys.stdout, index=False)
    elif form == "json":
        print_json(_cells(rows).to_dict("records"))
    else:
        _print_table(rows.dropna(axis=1, how="all") if len(rows) else rows)


def print_json(value: Any) -> None:
    def spell(other: Any) -> str:
        return other.isoformat() if isinstance(other, date | time) else str(other)

    print(json.dumps(value, default=spell, ensure_ascii=False))


def print_record(row: pd.DataFrame) -> None:
    """A table of one row, a line per column."""
    width = max(map(len, row.columns))
    for name, value in _cells(row).iloc[0].items():
        print(f"{name:<{width}}  {_shown(value)}")


def _print_table(rows: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, column in rows.items():
        numbers = pd.api.types.is_numeric_dtype(column)
        table.add_column(Text(str(name)), justify="right" if numbers else "left")
    for row in _cells(rows).itertuples(index=False):
        table.add_row(*(Text(_shown(value)) for value in row))
    # Wide enough that no id is ever cut short.
    Console(width=100_000).print(table)


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype(object).where(rows.notna(), None)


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
