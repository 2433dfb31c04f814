"""Getting rows from a file or a DataFrame, in a way that lets errors point at a line."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from swaygraph.errors import InputError

Input: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Sheet:
    """Unchecked rows, indexed by their position in the input. A file's header is position 0."""

    name: str
    rows: pd.DataFrame
    from_file: bool

    def where(self, position: int) -> str:
        if not self.from_file:
            return f"row {position}"
        breaks = sum(
            cells.str.count("\n").sum() for _, cells in self.rows.loc[: position - 1].items()
        )
        return f"line {position + breaks + 1}"


def read(source: Input, table: str) -> Sheet:
    if isinstance(source, pd.DataFrame):
        return Sheet(f"The {table} DataFrame", source.reset_index(drop=True), from_file=False)
    try:
        cells = pd.read_csv(
            Path(source), header=None, dtype="str", na_filter=False, skip_blank_lines=False
        )
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{source} is not UTF-8 text. Save it as CSV UTF-8.") from error
    except (ValueError, EOFError, zlib.error) as error:
        raise InputError(
            f"{source} is not comma-separated text with a header on line 1: {str(error).strip()}"
        ) from error
    return Sheet(str(source), cells[1:].set_axis(cells.iloc[0], axis=1), from_file=True)
