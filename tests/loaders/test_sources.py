from pathlib import Path

import pytest

from swaygraph.errors import InputError
from swaygraph.settings import read_settings
from swaygraph_jobs.nightly import inbox
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.lists import read_pairs, read_users
from swaygraph_loaders.validation.checking import check_tables
from tests.helpers import day

SOURCES = """
[sources.guests]
files = "party-*.csv"
table = "actions"
item = 77
columns = { user = "email" }
ignore = ["invited"]
timezone = "Asia/Tokyo"

[sources.actions]
columns = { time = "wann" }
timezone = "Europe/Rome"

[sources.lists]
columns = { user = "login" }
skip_invalid = true
"""
GUESTS = "email,wann,status\na,2024-01-02 09:00,yes\nb,2024-01-02,invited"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("swaygraph.toml").write_text(SOURCES)


def test_a_flag_beats_a_pattern_which_beats_a_table():
    def actions(name, text, **flags):
        Path(name).write_text(text)
        checked = check_tables({"actions": name}, Reading(read_settings(), flags))
        return checked["actions"].rows.to_numpy().tolist()

    assert actions("other.csv", "user,item,wann\na,x,2024-01-02 01:00") == [["a", "x", day(2)]]
    assert actions("Party-May.csv", GUESTS) == [["a", "77", day(2), True]]
    assert actions("party-1.csv", GUESTS, item="x", timezone=None) == [["a", "x", day(2), True]]


def test_lists_have_options_and_never_skip_a_row():
    Path("list.csv").write_text("```\nlogin,item\nann,x\n```\n")
    assert read_users("list.csv")["user"].tolist() == ["ann"]
    Path("list.csv").write_text("login,item\nann,x\nben,\n")
    with pytest.raises(InputError, match="no item"):
        read_pairs("list.csv")
    Path("list.csv").write_text("who\nann\n")
    with pytest.raises(InputError, match=r"under \[sources.lists\]"):
        read_users("list.csv")


def test_a_pattern_gives_a_watched_file_its_table(monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)
    Path("in").mkdir()
    Path("in/party-of-friends.csv").write_text(GUESTS)
    tables = []
    inbox.Inbox.of(read_settings(inbox="in")).drain(lambda table, path: tables.append(table))
    assert tables == ["actions"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sources.action]\nyes = 'si'", "action needs a table"),
        ("[sources.actions]\ntimzone = 'UTC'", "sources.actions.timzone: no such setting"),
        ("[sources.actions]\ntimezone = 'Rome'", "sources.actions: .*'Rome'"),
        ("[sources.actions]\nyes = 'si'\nno = 'Si'", "more than one of"),
        ("[sources.actions]\nurl = 'sqlite://'", "a query and its url"),
    ],
)
def test_a_mistake_is_named(text, message):
    Path("swaygraph.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_settings()
