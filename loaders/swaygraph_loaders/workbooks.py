"""Excel and OpenDocument workbooks."""

import io
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError

from swaygraph.errors import InputError
from swaygraph_loaders.headers import ROWS_SEARCHED, Wanted, letters
from swaygraph_loaders.sheets import Sheet
from swaygraph_loaders.unpacking import require_modest_size


def read_workbook(path: Path, content: io.BytesIO, wanted: Wanted) -> Sheet:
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
    if header and not (tops[name] and wanted.is_header(tops[name][0])):
        rows = rows.rename(columns=dict(enumerate(header.split(","))))
    elif (at := wanted.find_header(title, tops[name])) is not None:
        rows = rows.iloc[at + 1 :].set_axis(tops[name][at], axis=1)
    else:
        raise wanted.no_header(title, tops[name])
    used = rows.iloc[:, list(wanted.positions(title, list(rows.columns)).values())]
    failed = used.map(lambda cell: isinstance(cell, CellError)).any(axis=1)
    return Sheet(title, rows, "row", {"an error such as #N/A": rows.index[failed].tolist()})


def _sheets(path: Path, content: io.BytesIO, wanted: Wanted) -> dict[str, list[list[Any]]]:
    if zipfile.is_zipfile(content):
        size = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
        require_modest_size(path, size, path.stat().st_size)
    content.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(content)
        asked = letters(wanted.options.sheet or wanted.name)
        named = [name for name in book.sheet_names if letters(name) == asked]
        if wanted.options.sheet and not named:
            raise InputError(f"{path} has no such sheet. It has {book.sheet_names}.")
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for name in named or book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}.") from error
