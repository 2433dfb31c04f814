import gzip
from datetime import datetime

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.times import HOUR
from swaygraph_loaders.validation.checking import check_tables
from tests.helpers import day, table


def checked(name, source):
    return check_tables({name: source})[name]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("actions", "user,item,time\na,x,2024-01-01\n\nb,x,", r"1 of 2 rows has no time.*line 4"),
        ("actions", "user,item,time\na,x,01/02/2024", "'01/02/2024'.*ambiguous.*--time-format"),
        ("actions", "user,item,time\na,x,2024", "not an ISO 8601"),
        ("actions", "user,item,time\na,x,2024-02-30", "not an ISO 8601"),
        ("actions", "user,item,time\na,x,2999-01-01", r"in the future \(first at line 2\)"),
        ("actions", "user,item,status\na,x,maybe\nb,x,waitlist", "'maybe', 'waitlist'"),
        ("actions", "user,item,seen\na,x,2024-01-01", "no column 'time'.*--column 'time=seen'"),
        ("actions", "user,item,time,reply\na,x,2024-01-01,No", "'reply' holds answers"),
        ("actions", "user,item\n,x", r"no user \(first at line 2\)"),
        ("actions", "user,item\na,x\nb,y,z", "line 3"),
        ("actions", "user,item,user\na,x,b", "more than one column 'user'"),
        ("actions", f"user,item\n{'a' * 2001},x", "at most 2000 characters"),
        ("friends", "a,b\n1,2", "no column 'user' and no 'friend'"),
        ("friends", "", "header on line 1"),
        ("friends", "user,friend,since,until\na,b,2024-02-01,2024-01-01", "until before since"),
        ("items", 'item,name,starts_at\nx,"two\nlines",\ny,z,soon', "line 4"),
        ("items", "item,latitude,longitude\nx,91,0", "from -90 to 90"),
        ("items", "item,latitude,longitude\nx,10,", "only one of latitude and longitude"),
        ("actions", "user,item,rsvp\na,x,yes\nb,x,", r"no answer.*line 3"),
        ("actions", "user,item\na,x\n1.23457E+18,x", "a spreadsheet has rounded.*line 3"),
        ("friends", "user,friend,state\na,b,accepted\na,c,pending", "'state' holds.*'pending'"),
        ("friends", "user,friend,ended_at\na,b,2024-01-01", "--column 'until=ended_at'"),
        ("items", "item,start_time\nx,2024-01-01", "--column 'starts_at=start_time'"),
        ("users", "user,Email Opt-Out\na,true", "'Email Opt-Out' may say who can be contacted"),
        ("users", "user,contactable\na,perhaps", "true or false"),
    ],
)
def test_an_error_names_file_line_and_cause(tmp_path, name, text, message):
    path = tmp_path / "input.csv"
    path.write_text(text)
    with pytest.raises(InputError, match=f"(?s)input.csv.*{message}.*Nothing was loaded"):
        checked(name, path)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.csv", b"user,friend\n\x81,b", "not UTF-8"),
        ("a.csv.gz", gzip.compress(b"user,friend\n" + b"a,b\n" * 999)[:-20], "ended before"),
        ("a.csv", None, "No such file"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, file, content, message):
    if content:
        (tmp_path / file).write_bytes(content)
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        checked("friends", tmp_path / file)


def test_ids_stay_as_typed_in_a_file_saved_by_a_spreadsheet(tmp_path):
    ids = ["007", "NA", "null", "1e5", "1234567890123456789", "王", "a b"]
    path = tmp_path / "users.csv.gz"
    path.write_bytes(gzip.compress("\r\n".join(["\ufeff User ", *ids, "", ""]).encode()))
    assert checked("users", path).rows["user"].tolist() == ids


@pytest.mark.parametrize("header", ["Starts At", "startsAt", "STARTS-AT"])
def test_a_column_is_found_however_its_words_are_joined(header):
    assert checked("items", table(f"item,{header}\nx,2024-01-02")).rows.at[0, "starts_at"] == day(2)


def test_numbers_in_a_dataframe_are_the_same_ids_as_in_a_file():
    rows = checked("actions", pd.DataFrame({"user": [7, 2**62], "item": [1.0, 20.0]})).rows
    assert rows.to_numpy().tolist() == [["7", "1"], [str(2**62), "20"]]
    with pytest.raises(InputError, match="too large"):
        checked("users", pd.DataFrame({"user": [2.0**62]}))


def test_every_spelling_of_one_instant_is_the_same_time():
    texts = [
        "2024-01-02T02:00:00+02:00",
        "2024-01-02",
        "2024-01-02 00:00",
        "2024-01-01 23:00:00-01",
    ]
    zoned = pd.to_datetime(["2024-01-02 01:00"]).tz_localize("Europe/Paris")
    for column in (texts, zoned, [datetime(2024, 1, 2), "2024-01-02T00:00:00.000Z"]):
        found = checked("actions", pd.DataFrame({"user": "a", "item": "x", "time": column}))
        assert found.rows["time"].tolist() == [day(2)]
    later = checked("actions", table("user,item,time\na,x,2024-01-02T01:00:00Z"))
    assert later.rows["time"].tolist() == [day(2) + HOUR]


def test_ties_listed_both_ways_and_self_ties_are_counted():
    ties = table("user,friend\nb,a\na,b\nc,c")
    friends = checked("friends", ties)
    assert (friends.rows.to_numpy().tolist(), *friends[1:4]) == ([["a", "b"]], 3, 1, 1)
    assert len(checked("follows", ties.set_axis(["follower", "followee"], axis=1)).rows) == 2


def test_tags_may_be_text_or_lists():
    items = pd.DataFrame({"item": list("abc"), "tags": ["jazz; live", ["jazz", "live"], None]})
    assert checked("items", items).rows["tags"].fillna("").tolist() == ["jazz|live"] * 2 + [""]
