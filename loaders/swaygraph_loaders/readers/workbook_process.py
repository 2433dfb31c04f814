"""Reads a workbook from stdin, and pickles its sheets to stdout, within a limit on memory.

A few bytes can describe billions of cells, and calamine aborts its process when memory runs out.
So this is a script, which imports nothing of ours. Its arguments are the limit in bytes, and a
pattern for the sheets to read if any has such a name.
"""

import io
import pickle
import re
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook, CellError


def main(limit: int, pattern: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit is in force, or the system has none
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    pickler = pickle.Pickler(sys.stdout.buffer)
    pickler.fast = True  # no memo, which would cost more than the cells
    pickler.dispatch_table = {CellError: lambda cell: (ValueError, (cell.value,))}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        named = [name for name in book.sheet_names if re.fullmatch(pattern, name.lower())]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for name in named or book.sheet_names
        }
    except CalamineError as error:
        pickler.dump(str(error))
    else:
        pickler.dump(sheets)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
