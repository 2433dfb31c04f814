"""Times and durations. Inside swaygraph both are whole milliseconds; times count from 1970 UTC."""

import re
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from swaygraph.errors import InputError

HOUR = 3_600_000
DAY = 24 * HOUR

# Stand-ins for a missing start and a missing end, small enough that differences cannot overflow.
ALWAYS = -(2**60)
NEVER = 2**60

Time = str | datetime
Duration = str | timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_UNITS = {"w": 7 * DAY, "d": DAY, "h": HOUR}
# Their abbreviations have one usual meaning. CST and IST have several, so those need a time zone.
_ABBREVIATED = "Europe/London Europe/Lisbon Europe/Rome Europe/Athens Asia/Tokyo Australia/Sydney "
_ABBREVIATED += "Pacific/Auckland America/New_York America/Denver America/Los_Angeles"


def now() -> int:
    return time.time_ns() // 1_000_000


def parse_time(value: Time) -> int:
    """An ISO 8601 text or a datetime; one with no zone is UTC."""
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(f"{value!r} is not a time. Write it like 2024-05-01T10:00:00Z.") from None
    # A century before it, or after, must still be a date.
    if not 200 <= moment.year <= 9800:
        raise InputError(f"{value!r} is not a usable time. The years are 200 to 9800.")
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MILLISECOND


def parse_as_of(value: Time | None) -> int | None:
    """As `parse_time`, but it may also be "now", or left out."""
    return now() if value == "now" else None if value is None else parse_time(value)


def is_time_zone(name: str) -> bool:
    try:
        return bool(ZoneInfo(name))
    except (KeyError, ValueError, OSError):
        return False


def zone_abbreviations(own_zone: str | None) -> dict[str, int]:
    """The minutes that each, in lower case, is ahead of UTC."""
    zones = map(ZoneInfo, [*_ABBREVIATED.split(), "UTC", own_zone or "UTC"])
    seasons = [datetime(2024, month, 1, tzinfo=zone) for zone in zones for month in (1, 7)]
    ahead = {f"{at:%Z}".lower(): (at.utcoffset() or timedelta()) for at in seasons}
    return {"cdt": -300} | {
        name: offset // timedelta(minutes=1) for name, offset in ahead.items() if name.isalpha()
    }


def parse_duration(value: Duration) -> int:
    if isinstance(value, timedelta):
        length = value // _MILLISECOND
    else:
        match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([wdh])", value.strip().lower())
        length = round(min(float(match[1]) * _UNITS[match[2]], NEVER)) if match else 0
    if not 0 < length <= 36_500 * DAY:
        raise InputError(
            f"{value!r} is not a usable duration. Write it like 12h, 30d or 8w, up to 100 years."
        )
    return length


def to_datetime(moment: int) -> datetime:
    return _EPOCH + int(moment) * _MILLISECOND


def format_time(moment: int) -> str:
    return to_datetime(moment).isoformat(timespec="seconds").replace("+00:00", "Z")


def format_duration(length: int) -> str:
    return f"{length / DAY:g}d"
