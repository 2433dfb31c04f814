"""What a user can say about their files, as flags of `load` or as keys of a source."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, field_validator

from swaygraph.schema.attachment import Words
from swaygraph.times import is_time_zone

ORDERS = ("day-first", "month-first")
MILLISECONDS_PER = {"epoch-seconds": 1000, "epoch-milliseconds": 1, "spreadsheet": 86_400_000}


class UserOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    format: str | None = None
    columns: Mapping[str, str] = {}
    ignore_columns: tuple[str, ...] = ()
    header: str | None = None
    header_row: NonNegativeInt | None = None
    sheet: str | None = None
    separator: str | None = None
    split: str | None = None
    encoding: str = "cp1252"
    quotes: bool = True
    compose_accents: bool = False
    decimal_comma: bool = False
    timezone: str | None = None
    time_format: str | None = None
    repeated_hour: Literal["first", "second"] | None = None
    item: str | None = None
    yes: Words = ()
    no: Words = ()
    ignore: Words = ()
    missing: Words = ()
    skip_invalid: bool = False

    @field_validator("separator", "split")
    @classmethod
    def _usable_mark(cls, mark: str | None) -> str | None:
        if mark is not None and (not mark or set(mark) & set('"\r\n')):
            raise ValueError("takes one or more characters, or the word tab")
        return "\t" if mark in ("tab", r"\t") else mark

    def model_post_init(self, _: object) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"--encoding {self.encoding!r} is not a known encoding.") from None
        if self.timezone and not is_time_zone(self.timezone):
            raise ValueError(f"--timezone {self.timezone!r} is not like Europe/Rome.")
        if twice := {*self.yes} & {*self.no} | {*self.yes, *self.no} & {*self.ignore}:
            raise ValueError(f"{min(twice)!r} is in more than one of --yes, --no and --ignore.")
        if self.time_format not in (None, *ORDERS, *MILLISECONDS_PER) and not self.pattern:
            raise ValueError(
                f"--time-format takes {', '.join([*ORDERS, *MILLISECONDS_PER])}, "
                "or a pattern with a year in it, like '%d/%m/%Y %H:%M'."
            )

    @property
    def pattern(self) -> str | None:
        """The time format, if it is one for strptime."""
        return self.time_format if "%y" in (self.time_format or "").lower() else None
