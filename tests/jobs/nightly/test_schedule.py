import json
import logging
import os
import re
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from itertools import accumulate, takewhile
from pathlib import Path

import pandas as pd
import pytest

from swaygraph import times
from swaygraph.errors import InputError, ServerError
from swaygraph.store.lease import Lease
from swaygraph_jobs.cli.logs import _Json
from swaygraph_jobs.nightly import inbox as inbox_module
from swaygraph_jobs.nightly import schedule as schedule_module
from swaygraph_jobs.nightly.inbox import Inbox
from swaygraph_jobs.nightly.journal import Night, last_night
from swaygraph_jobs.nightly.schedule import alarm_clock, is_due
from swaygraph_jobs.nightly.status import status
from swaygraph_jobs.nightly.timetable import Timetable
from tests.helpers import ending_lately, execute

NEW_YEAR = datetime(2025, 1, 1, 12, tzinfo=UTC)


def due_times(cron, zone, count):
    timetable = Timetable(cron, zone)
    moments = accumulate(range(count), lambda last, _: timetable.after(last), initial=NEW_YEAR)
    return [moment.astimezone(timetable.zone) for moment in moments][1:]


@pytest.mark.parametrize(
    "zone", ["Europe/Rome", "America/New_York", "America/Santiago", "Australia/Lord_Howe"]
)
@pytest.mark.parametrize("cron", ["0 0 * * *", "30 1 * * *", "15 2 * * *", "30 23 * * *"])
def test_exactly_one_run_a_night_across_clock_changes(cron, zone):
    days = pd.Series([moment.date() for moment in due_times(cron, zone, 365)])
    assert set(days.diff().dropna()) == {timedelta(days=1)}


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("0 3 * * 0", "Sun05 Sun12 Sun19"),
        ("0 3 * * 7", "Sun05 Sun12 Sun19"),
        ("0 3 * * 1-5", "Thu02 Fri03 Mon06"),
        ("0 3 * * FRI-sun", "Fri03 Sat04 Sun05"),
        ("0 3 * * */3", "Sat04 Sun05 Wed08"),
        ("0 3 2 * mon", "Thu02 Mon06 Mon13"),
        ("@weekly", "Sun05 Sun12 Sun19"),
        ("@annually", "Thu01 Fri01 Sat01"),
        ("*/60 3 * * *", "Thu02 Fri03 Sat04"),
        ("0 3 * * 6-0,1", "Sat04 Sun05 Mon06"),
        ("0 3 * * sun-sun", "Sun05 Sun12 Sun19"),
    ],
)
def test_days_mean_what_they_mean_to_cron(cron, expected):
    assert [f"{moment:%a%d}" for moment in due_times(cron, "UTC", 3)] == expected.split()


@pytest.mark.parametrize(
    ("cron", "zone"),
    [
        *((cron, None) for cron in ("0 3 * *", "0 0 3 * * *", "61 3 * * *", "0 3 * * 8")),
        *((cron, None) for cron in ("0 3 30 2 *", "0 3 */31 * 1#5")),
        ("0 3 * * *", "Mars/Gale"),
    ],
)
def test_a_bad_timetable_is_refused(cron, zone):
    with pytest.raises(InputError, match="is not a"):
        Timetable(cron, zone)


def test_a_time_that_the_spring_skips_comes_as_much_later_as_the_clocks_jumped():
    due = Timetable("30 2 * * *", "Europe/Rome").after(datetime(2025, 3, 29, 12, tzinfo=UTC))
    assert due == datetime.fromisoformat("2025-03-30T03:30+02:00")


def test_a_missed_or_unsettled_night_is_due_and_a_finished_one_is_not():
    timetable = Timetable("30 2 * * *", "Europe/Rome")
    # The clocks go back that night, so 02:30 comes again at 01:30 UTC.
    night = Night(times.parse_time("2025-10-26T00:30:00Z"))
    repeated = datetime(2025, 10, 26, 1, 30, tzinfo=UTC)
    assert not is_due(timetable, night, repeated)
    assert is_due(timetable, night, repeated + timedelta(days=1))
    assert is_due(timetable, night._replace(settled=False), repeated)
    assert is_due(timetable, None, repeated)


def test_the_alarm_rings_again_and_again():
    class Soon(Timetable):
        def after(self, moment):
            return moment + timedelta(milliseconds=20)

    with alarm_clock(Soon("* * * * *")) as alarm:
        for _ in range(2):
            assert alarm.wait(60)
            alarm.clear()


def drop(path, text, written=1_000_000):
    path.write_text(text)
    os.utime(path, (written, written))


def test_only_complete_files_are_loaded_oldest_first(tmp_path, monkeypatch):
    drop(tmp_path / "a-actions.csv", "later", written=2_000_000)
    drop(tmp_path / "b_Friends.csv", "sooner")
    for name in ("actions.csv.part", ".actions.csv", "growing-actions.csv"):
        drop(tmp_path / name, "unfinished")
    monkeypatch.setattr(inbox_module.time, "sleep", lambda _: (tmp_path / name).write_text("more"))
    loaded = []
    Inbox(tmp_path).drain(lambda table, path: loaded.append((table, path.read_text())))
    assert loaded == [("friends", "sooner"), ("actions", "later")]
    assert len(list(tmp_path.glob("loaded/*/*"))) == 2
    assert len([path for path in tmp_path.iterdir() if path.is_file()]) == 3


def test_a_file_is_not_blamed_for_the_server(tmp_path):
    def unreachable(table, path):
        raise ServerError

    drop(tmp_path / "actions.csv", "fine")
    with pytest.raises(ServerError):
        Inbox(tmp_path).drain(unreachable)
    assert [path.name for path in tmp_path.iterdir()] == ["actions.csv"]


def test_good_files_wait_while_the_home_lacks_the_erasure_key(graph):
    graph.privacy_erase("ann")
    (graph.folder / "erasure.key").unlink()
    inbox = graph.settings.inbox_folder
    inbox.mkdir()
    drop(inbox / "friends.csv", "user,friend\nann,bob\n")
    with pytest.raises(InputError, match="lacks the key"):
        graph.run_night()
    assert [path.name for path in inbox.iterdir()] == ["friends.csv"]


def test_every_folder_that_was_watched_is_known_to_status_and_erase(graph, tmp_path):
    folders = tmp_path / "old", tmp_path / "new"
    for folder in folders:
        folder.mkdir()
        drop(folder / "friends.csv", "who,knows\nann,bob\n")
        drop(folder / "users.csv", "user\nann\n")
        with type(graph)(inbox=folder) as scheduler, pytest.raises(InputError, match="no actions"):
            scheduler.run_night()
    assert sum("set aside" in problem for problem in status(graph).problems) == 2
    left = set(graph.privacy_erase("ann")["what"])
    assert left > {str(folder / "loaded") for folder in folders}
    assert not list(tmp_path.glob("*/rejected"))


def test_a_busy_graph_is_tried_again_and_no_failure_ends_the_scheduler(graph, monkeypatch):
    outcomes = []

    def wait(alarm, timeout):
        outcomes.append(last_night(graph.settings.home))
        if len(outcomes) == 3:
            raise KeyboardInterrupt
        holder.__exit__(None, None, None)

    alarm = type("Alarm", (threading.Event,), {"wait": wait})
    monkeypatch.setattr(schedule_module, "threading", type("Threading", (), {"Event": alarm}))
    holder = Lease(graph.connection).__enter__()
    with type(graph)(cron="@yearly") as scheduler, pytest.raises(KeyboardInterrupt):
        schedule_module.schedule(scheduler)
    busy, empty_graph, unchanged = outcomes
    assert (busy.settled, empty_graph.settled) == (False, True)
    assert "no actions" in empty_graph.error
    assert unchanged == empty_graph


def test_the_images_entry_point_runs_a_night_on_an_outside_server(graph, town, command, tmp_path):
    dockerfile = (Path(__file__).parents[3] / "docker/Dockerfile").read_text()
    lists = re.findall(r"^(?:ENTRYPOINT|CMD) (.*)", dockerfile, re.MULTILINE)
    program, *words = [word for listed in lists for word in json.loads(listed)]
    assert program == "swaygraph"
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    for name, rows in ending_lately(town.tables).items():
        drop(inbox / f"{name}-monday.csv", rows.to_csv(index=False))
    drop(inbox / "0-actions.csv", "ada-secret,x,2024-01-01\n")
    drop(inbox / "notes.txt", "hello")
    settings = {"INBOX": str(inbox), "MODEL": "friend-count", "CRON": "@yearly"}

    with subprocess.Popen(
        [sys.executable, "-m", "swaygraph_jobs", *words],
        env=os.environ | {f"SWAYGRAPH_{name}": value for name, value in settings.items()},
        stderr=subprocess.PIPE,
        text=True,
    ) as scheduler:
        try:
            lines = list(takewhile(lambda line: "The next run" not in line, scheduler.stderr))
            assert "already running" in command("schedule", status=75).stderr
        finally:
            scheduler.terminate()
    assert scheduler.returncode == 143

    assert [json.loads(line) for line in lines][-1]["figures"]["influences"] == len(town.truth)
    for secret in ["ada-secret", os.environ["NEO4J_PASSWORD"], *town.users["user"]]:
        assert secret not in "".join(lines)
    assert execute(graph, "MATCH ()-[a:ACTED_ON]->() RETURN count(a)") == {(len(town.actions),)}
    assert sorted(path.name for path in inbox.iterdir()) == ["loaded", "rejected"]
    assert "no column 'user'" in next(inbox.glob("rejected/*/0-*.reason.txt")).read_text()
    (problem,) = status(graph).problems
    assert f"{inbox / 'rejected'}: 2" in problem


def test_json_logs_hide_quoted_values_and_logins():
    awkward = ["ada", "o'brien", 'say "it\'s"']
    message = f"The demo's users {awkward} at bolt://me:hunter2@here:7687"
    error = KeyError("ada")
    record = logging.LogRecord("", logging.ERROR, "", 0, message, (), (KeyError, error, None))
    line = json.loads(_Json().format(record))
    assert line["message"] == "The demo's users [[hidden], [hidden], [hidden]] at bolt://here:7687"
    assert line["exception"] == "KeyError"
    assert "ada" not in str(line)
