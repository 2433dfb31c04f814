"""What a user can say about their files, where the files do not say it themselves."""

import codecs
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.tables import Role
from swaygraph.times import is_time_zone

ORDERS = ("day-first", "month-first")
MILLISECONDS_PER = {"epoch-seconds": 1000, "epoch-milliseconds": 1, "spreadsheet": 86_400_000}

# Takes a file's distinct ids that look escaped. Gives those whose apostrophe is part of the id.
LiteralIds = Callable[[pd.Series, Role], pd.Series]


@dataclass(frozen=True)
class ReadOptions:
    """The first group are the flags of `load`. A format's declaration or a job sets the rest."""

    columns: Mapping[str, str] = field(default_factory=dict)
    ignore_columns: Collection[str] = ()
    header: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str = "utf-8"
    quotes: bool = True
    compose_accents: bool = False
    decimal_comma: bool = False
    timezone: str | None = None
    time_format: str | None = None
    repeated_hour: str | None = None
    skip_invalid: bool = False

    # Takes a file's lines and its name. Gives rows, indexed by the line that each came from.
    unfold: Callable[[pd.Series, str], pd.DataFrame] | None = None
    backslash_escapes: bool = False
    literal_ids: LiteralIds | None = None
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by table

    def __post_init__(self) -> None:
        if isinstance(self.ignore_columns, str):
            raise InputError("ignore_columns takes a list of names.")
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise InputError(f"--encoding {self.encoding!r} is not a known encoding.") from None
        if self.timezone and not is_time_zone(self.timezone):
            raise InputError(f"--timezone {self.timezone!r} is not like Europe/Rome.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError("--separator takes one character, or the word tab.")
        if self.repeated_hour not in (None, "first", "second"):
            raise InputError("--repeated-hour takes first or second.")
        if self.time_format not in (None, *ORDERS, *MILLISECONDS_PER) and not self.pattern:
            raise InputError(
                f"--time-format takes {', '.join([*ORDERS, *MILLISECONDS_PER])}, "
                "or a pattern with a year in it, like '%d/%m/%Y %H:%M'."
            )

    @property
    def pattern(self) -> str | None:
        """The time format, if it is one for strptime."""
        return self.time_format if "%y" in (self.time_format or "").lower() else None
