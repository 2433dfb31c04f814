"""Excel and OpenDocument workbooks."""

import io
import pickle
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from swaygraph.errors import InputError
from swaygraph_loaders.readers import workbook_process
from swaygraph_loaders.readers.headers import ROWS_SEARCHED, WantedTable, letters
from swaygraph_loaders.readers.sheets import Sheet
from swaygraph_loaders.readers.unpacking import require_within_limit, size_limit

_LEAST_MEMORY = 256 * 2**20


def read_workbook(path: Path, content: io.BytesIO, wanted: WantedTable) -> Sheet:
    """The sheet that was asked for, or is named after the table, or alone has its columns."""
    sheets = _sheets(path, content, wanted)
    tops = {
        name: [list(map(str, row)) for row in rows[:ROWS_SEARCHED]] for name, rows in sheets.items()
    }
    fitting = [name for name, top in tops.items() if any(map(wanted.is_header, top))]
    if len(fitting) > 1:
        raise InputError(f"{path} has such a table on the sheets {fitting}. Choose with --sheet.")
    name = (fitting or list(sheets))[0]
    title, header = f"{path}, sheet {name!r}", wanted.options.header
    rows = pd.DataFrame(sheets[name], range(1, len(sheets[name]) + 1), dtype=object)
    at, has_header = wanted.start(title, tops[name])
    names = tops[name][at] if has_header else str(header).split(",")
    rows = rows.iloc[at + has_header :].rename(columns=dict(enumerate(names)))
    places = wanted.positions(title, list(rows.columns)).values()
    used = rows.iloc[:, [place for place in places if place < rows.shape[1]]]
    failed = rows.index[[ValueError in map(type, row) for row in used.to_numpy().tolist()]]
    # A CSV file of ours keeps its apostrophes when a spreadsheet saves it as a workbook.
    return Sheet(title, rows, "row", {"an error such as #N/A": failed.tolist()}, escaped=True)


def _sheets(path: Path, content: io.BytesIO, wanted: WantedTable) -> dict[str, list[list[Any]]]:
    if zipfile.is_zipfile(content):
        size = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
        require_within_limit(path, size, path.stat().st_size)
    asked = letters(wanted.options.sheet or wanted.name)
    pattern = r"[\s_-]*".join(["", *map(re.escape, asked), ""])
    limit = _LEAST_MEMORY + size_limit(path.stat().st_size)
    script = [sys.executable, "-P", workbook_process.__file__, str(limit), pattern]
    done = subprocess.run(script, input=content.getvalue(), capture_output=True, check=False)
    if done.returncode:
        raise InputError(
            f"{path} cannot be read within the limit of {limit >> 20:,} MiB of memory. Delete any "
            "stray cells far from the table, or save it as CSV."
        )
    sheets: dict[str, list[list[Any]]] | str = pickle.loads(done.stdout)
    if isinstance(sheets, str):
        raise InputError(f"{path} cannot be read as a workbook: {sheets}.")
    if wanted.options.sheet and asked not in map(letters, sheets):
        raise InputError(f"{path} has no such sheet. It has {list(sheets)}.")
    return sheets
