"""The apostrophe that keeps a spreadsheet from running a cell of CSV as a formula.

`unescaped` undoes `escaped` for any text, because text that looks escaped is escaped again.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"(?s)'*[=+\-@\t\r].*"
_NUMBER = r"'*[+-][0-9]+(?:\.[0-9]+)?"


def escaped(text: "pd.Series") -> "pd.Series":
    return text.mask(_is_formula(text), "'" + text)


def escaped_cell(value: object) -> object:
    """`escaped`, for one value of any type, and without pandas."""
    if isinstance(value, str) and re.match(_FORMULA, value) and not re.fullmatch(_NUMBER, value):
        return f"'{value}"
    return value


def unescaped(text: "pd.Series") -> "pd.Series":
    return text.mask(text.str.startswith("'") & _is_formula(text), text.str.removeprefix("'"))


def line_ending(has_return: bool) -> str:
    """Readers end a line at a lone \\r, which Python quotes only if the line ending has one too."""
    return "\r\n" if has_return else "\n"


def _is_formula(text: "pd.Series") -> "pd.Series":
    return text.str.fullmatch(_FORMULA) & ~text.str.fullmatch(_NUMBER)
