"""The scheduler: each night, load the watched folder and the queries, and refresh."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler
from filelock import FileLock, Timeout

from swaygraph import times
from swaygraph.errors import BusyError, DiskError, InputError, RefusedError, ServerError
from swaygraph.schema.layout import InHome
from swaygraph.schema.sources import queries_by_table
from swaygraph.server.private import make_home
from swaygraph.utils.progress import log
from swaygraph.values.options import ValuesOptions
from swaygraph.workspace import inboxes
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs import values
from swaygraph_jobs.ingest.load import load
from swaygraph_jobs.nightly.doctor import check_settings, doctor
from swaygraph_jobs.nightly.inbox import Inbox
from swaygraph_jobs.nightly.journal import Night, last_night, record_night
from swaygraph_jobs.nightly.timetable import Timetable
from swaygraph_jobs.pipeline.refresh import refresh

RETRY_SECONDS = 600


def schedule(workspace: Workspace) -> None:
    """Run a night whenever the `cron` setting says, and now if one was missed. Never returns."""
    settings = workspace.settings
    check_settings(workspace)
    ValuesOptions.of(settings.values)
    timetable = Timetable(settings.cron, settings.timezone)
    with _only_scheduler(workspace), alarm_clock(timetable) as alarm:
        inboxes.record_inbox(settings)
        log.info("Watching %s", Inbox.of(settings).folder)
        night = last_night(settings.home)
        while True:
            if is_due(timetable, night, datetime.now(UTC)):
                night = _attempt(workspace)
                if night.settled:
                    due = timetable.after(times.to_datetime(night.started_at))
                    log.info("The next run is at %s", due.astimezone(timetable.zone))
            # Waking now and then also notices a night that the machine slept through.
            alarm.wait(RETRY_SECONDS)
            alarm.clear()


def run_night(workspace: Workspace) -> None:
    """Load the watched folder and the queries, check, refresh as of now, and forecast values."""
    make_home(workspace.settings.home)
    inbox = Inbox.of(workspace.settings)
    inboxes.record_inbox(workspace.settings)
    inbox.folder.mkdir(parents=True, exist_ok=True)
    workspace.begin()
    # A graph that we cannot write to must not be blamed on the files.
    with writing(workspace):
        pass
    inbox.drain(lambda table, path: load(workspace, **{table: path}, rejected=inbox.skipped_rows()))
    if queries_by_table(workspace.settings.sources):
        load(workspace, rejected=inbox.skipped_rows())
    for check, result, detail in doctor(workspace).itertuples(index=False):
        if result != "ok":
            log.warning("Check of %s: %s", check, detail)
    try:
        run = refresh(workspace, as_of="now").iloc[0]
    except (RefusedError, InputError):
        _forecast_values(workspace)  # they rest on other data than the refresh
        raise
    log.info("Published run %d", run["run"], extra={"figures": run.to_dict()})
    _forecast_values(workspace)


def is_due(timetable: Timetable, last: Night | None, now: datetime) -> bool:
    """However many nights were missed, one run makes up for them."""
    if last is None or not last.settled:
        return True
    return timetable.after(times.to_datetime(last.started_at)) <= now


@contextmanager
def alarm_clock(timetable: Timetable) -> Iterator[threading.Event]:
    """APScheduler only rings. The work stays on the main thread, where a signal can stop it."""
    alarm = threading.Event()
    scheduler = BackgroundScheduler(timezone=UTC)
    scheduler.add_job(alarm.set, timetable, misfire_grace_time=None, coalesce=True)
    scheduler.start()
    try:
        yield alarm
    finally:
        scheduler.shutdown(wait=False)


def _forecast_values(workspace: Workspace) -> None:
    """Values are sensitive, so nobody's are inferred unless that was asked for."""
    if workspace.settings.nightly_values:
        values.forecast_values(workspace, as_of="now")


def _attempt(workspace: Workspace) -> Night:
    """No failure ends the scheduler."""
    night = Night(times.now())
    try:
        run_night(workspace)
    except RefusedError as error:
        log.error("%s", error)
    except InputError as error:
        log.error("%s", error)
        night = night._replace(error=str(error))
    except (BusyError, ServerError, DiskError, OSError) as error:
        log.error("%s Trying again in %d minutes.", error, RETRY_SECONDS // 60)
        night = night._replace(settled=False, error=str(error))
    except Exception as error:
        log.exception("The run failed.")
        night = night._replace(error=type(error).__name__)
    finally:
        workspace.close()
    try:
        record_night(workspace.settings.home, night)
    except DiskError as error:
        log.error("%s", error)
    return night


@contextmanager
def _only_scheduler(workspace: Workspace) -> Iterator[None]:
    home = workspace.settings.home
    make_home(home)
    try:
        held = FileLock(home / InHome.SCHEDULER_LOCK).acquire(blocking=False)
    except Timeout:
        raise BusyError(f"A scheduler is already running in {home}.") from None
    with held:
        yield
