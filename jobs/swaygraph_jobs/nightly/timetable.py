"""A cron line in a time zone, as an APScheduler trigger that reads it the way cron does."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from tzlocal import get_localzone

from swaygraph.errors import InputError

_WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_LARGEST_CLOCK_CHANGE = timedelta(hours=2)


class Timetable(BaseTrigger):  # type: ignore[misc]
    """Each time on the wall clock comes once.

    One that the autumn repeats comes the first time round, and one that the spring skips comes
    as much later as the clocks jumped.
    """

    def __init__(self, cron: str, timezone: str | None = None) -> None:
        self.zone = _zone(timezone)
        try:
            self._wall_clock = _trigger(_SHORTHANDS.get(cron.strip(), cron))
        except ValueError as error:
            raise InputError(
                f"{cron!r} is not a cron line: {error}. Write minute, hour, day, month and "
                "weekday, like 0 3 * * *."
            ) from None

    def after(self, moment: datetime) -> datetime:
        """The first due time after a moment, in UTC."""
        # Wall times are searched as if they were UTC, whose clocks never change.
        wall = moment.astimezone(self.zone).replace(tzinfo=UTC) - _LARGEST_CLOCK_CHANGE
        while True:
            wall = self._wall_clock.get_next_fire_time(None, wall + timedelta(seconds=1))
            due: datetime = wall.replace(tzinfo=self.zone).astimezone(UTC)
            if due > moment:
                return due

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return self.after(previous_fire_time or now)


def _zone(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else get_localzone()
    except (KeyError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone. Write it like Europe/Rome.") from None


def _trigger(cron: str) -> BaseTrigger:
    fields = cron.lower().split()
    if len(fields) != 5:
        raise ValueError(f"it has {len(fields)} fields")
    minute, hour, day, month, weekday = fields
    days = [{"day": day}, {"day_of_week": _weekday_names(weekday)}]
    # Where both the day and the weekday are restricted, cron runs on either.
    if day.startswith("*") or weekday.startswith("*"):
        days = [days[0] | days[1]]
    clock = {"minute": minute, "hour": hour, "month": month, "timezone": UTC}
    trigger = OrTrigger([CronTrigger(**clock, **fields) for fields in days])
    if trigger.get_next_fire_time(None, datetime.now(UTC)) is None:
        raise ValueError("that day never comes")
    return trigger


def _weekday_names(field: str) -> str:
    """Cron's 0 and 7 are Sunday, and APScheduler's 0 is Monday. Names mean the same to both."""
    for number, name in enumerate(_WEEKDAYS):
        field = field.replace(name, str(number))
    field = re.sub(r"(?<=[1-6])-0", "-7", field)  # as in fri-sun
    chosen: set[int] = set()
    for part in field.replace("*", "0-6").split(","):
        match = re.fullmatch(r"([0-7])(?:-([0-7])(?:/([1-7]))?)?", part)
        days = match and range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))
        if not days:
            raise ValueError("its weekdays should look like 1-5 or sat,sun")
        chosen.update(days)
    return ",".join(sorted({_WEEKDAYS[day % 7] for day in chosen}))
