"""A cron line in a time zone, as an APScheduler trigger that reads it the way cron does."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from apscheduler.triggers.base import BaseTrigger
from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from swaygraph.errors import InputError

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_LARGEST_CLOCK_CHANGE = timedelta(hours=2)


class Timetable(BaseTrigger):  # type: ignore[misc]
    """Each time on the wall clock comes once.

    One that the autumn repeats comes the first time round, and one that the spring skips comes
    as much later as the clocks jumped.
    """

    def __init__(self, cron: str, timezone: str | None = None) -> None:
        self.zone = _zone(timezone)
        line = _SHORTHANDS.get(cron.strip(), cron)
        # cronsim takes Sunday for 0, and so would refuse fri-sun.
        self._line = re.sub(r"(?i)(?<!sun)(?<!0)-(?:sun|0)\b(?=\S*\s*$)", "-7", line)
        try:
            if (fields := len(line.split())) != 5:
                raise CronSimError(f"it has {fields} fields")
            self.after(datetime.now(UTC))
        except CronSimError as error:
            raise InputError(
                f"{cron!r} is not a cron line: {str(error).lower()}. Write minute, hour, day, "
                "month and weekday, like 0 3 * * *."
            ) from None

    def after(self, moment: datetime) -> datetime:
        """The first due time after a moment, in UTC."""
        # Wall times are searched without their zone, so that no change of the clocks is seen.
        start = moment.astimezone(self.zone).replace(tzinfo=None) - _LARGEST_CLOCK_CHANGE
        for wall in CronSim(self._line, start):
            if (due := wall.replace(tzinfo=self.zone).astimezone(UTC)) > moment:
                return due
        raise CronSimError("that day never comes")

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return self.after(previous_fire_time or now)


def _zone(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else get_localzone()
    except (KeyError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone. Write it like Europe/Rome.") from None
