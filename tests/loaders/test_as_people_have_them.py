"""Situations from public bug reports and published files, with invented rows."""

import json

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.times import HOUR, parse_time
from swaygraph_loaders.validation.ids import warn_of_spoilt_ids
from tests.helpers import day

TIES = [["11", "12"], ["11", "13"], ["12", "13"]]


def test_a_json_array(read):
    rows = [{"user_id": "a", "item_id": 7, "ts": "2024-01-02 00:00:00.000456 UTC"}, {"user_id": 1}]
    assert read("actions", json.dumps(rows[:1], indent=2), "a.json") == [["a", "7", day(2)]]
    with pytest.raises(InputError, match=r"no item \(first at row 2"):
        read("actions", json.dumps(rows, indent=2), "a.json")


@pytest.mark.parametrize(("mark", "flag"), [("::", None), ("::", "::"), ("|~|", "|~|"), ("¦", "¦")])
def test_a_separator_of_several_characters(read, mark, flag):
    text = '011::Bus: The Return, II::Comedy|Family|War\n012::"A::B"::\n'.replace("::", mark)
    assert read("items", text, header="item,name,tags", separator=flag) == [
        ["011", "Bus: The Return, II", "Comedy|Family|War"],
        ["012", f"A{mark}B", None],
    ]


@pytest.mark.parametrize(
    "top", ["", "source,target\n", "userID,artistID\n", "wer,wen\n", "% sym\n", "#FromNodeId,To\n"]
)
@pytest.mark.parametrize("mark", [",", "\t", " "])
def test_a_header_or_a_comment_is_not_a_row_of_a_file_said_to_have_none(read, top, mark):
    text = (top + "11,12\n11,13\n12,13\n").replace(",", mark)
    assert read("follows", text, header="follower,followee") == TIES


def test_a_first_row_that_is_data_stays(read):
    for first in ("david,astrid", "member,ann", "#jazz,a3f"):
        assert len(read("friends", f"{first}\nben,cy", header="user,friend")) == 2
    assert len(read("friends", "source,target\n1,2", header="user,friend", header_row=0)) == 2


def test_words_for_a_missing_value(read):
    text = "user,friend,since,until\na,b,2024-01-01,NULL\nNA,null,n/a,NaT\nc,d,-infinity,infinity"
    assert read("friends", text) == [
        ["a", "b", day(1), None],
        ["NA", "null", None, None],
        ["c", "d", None, 253_402_214_400_000],
    ]
    assert read("items", "item,name,price\nx,None,NaN") == [["x", "None", None]]
    assert read("items", "item,name,price\nx,TBD,?", missing=["tbd", "?"]) == [["x", None, None]]
    with pytest.raises(InputError, match="no time"):
        read("actions", "user,item,time\na,x,NULL")
    with pytest.raises(InputError, match="known answer"):
        read("actions", "user,item,status\na,x,none")


def test_dates_split_over_columns(read):
    text = "userID\tartistID\ttagID\tday\tmonth\tyear\n1\t51\t7\t13\t1\t2024\n"
    assert read("actions", text, columns={"item": "artistID"}) == [["1", "51", day(13)]]
    units = "\t".join(
        f"date_{unit}" for unit in ["day", "month", "year", "hour", "minute", "second"]
    )
    since = parse_time("2010-10-04T02:14:09")
    for names, cells in [(units, "4\t10\t2010\t2\t14\t9"), ("timestamp", since)]:
        assert read("friends", f"userID\tcontactID\t{names}\n1\t2\t{cells}") == [["1", "2", since]]
    text = "id,start_date,start_time\nx,2024-01-02,6:00 PM\ny,2024-01-03,"
    assert read("items", text) == [["x", day(2) + 18 * HOUR], ["y", day(3)]]
    named = pd.DataFrame({"user": ["a"], "item": "x", "year": 2024, "month": "Jan", "day": 2})
    assert read("actions", named) == [["a", "x", day(2)]]


@pytest.mark.parametrize("cell", ["{12,13}", '[12, "13"]', "['12', '13']", '{"12",NULL,13}'])
def test_a_list_of_friends_in_brackets(read, cell):
    rows = pd.DataFrame({"user": [11, 12, 15], "friend": [cell, "{13}", cell[0] + cell[-1]]})
    assert read("friends", rows.to_csv(index=False)) == TIES


def test_a_real_list_of_friends(read, tmp_path):
    rows = pd.DataFrame({"user_id": [11, 12, 15, 16], "friends": [[12, 13], [13], [], None]})
    rows.to_parquet(tmp_path / "a.pq")
    assert read("friends", rows) == read("friends", tmp_path / "a.pq") == TIES
    assert read("friends", rows.to_json(orient="records", lines=True), "a.jsonl") == TIES
    assert read("follows", rows, columns={"follower": "friends"})[0] == ["12", "11"]


@pytest.mark.parametrize(("name", "mark"), [("friends", " "), ("friend", "|"), ("friend", ", ")])
def test_a_list_in_plain_text_is_refused_with_the_option_that_splits_it(read, name, mark):
    text = f'user,{name}\n11,"12{mark}13"\n12,13\n15,\n'
    with pytest.raises(InputError, match=f"--split '[{mark[0]}]'"):
        read("friends", text, skip_invalid=True)
    assert read("friends", text, split=mark[0]) == TIES


def test_names_and_guids_are_not_lists(read):
    for one in ("Ann Lee", "{3F25-04E0}", "auth0|5f7c"):
        assert read("friends", f"user,friend\nA,{one}") == [["A", one]]


def test_tags_as_an_array(read):
    text = 'item,tags\nx,"{jazz,""live music""}"\ny,{}\nz,"[""caf\\u00e9""]"\nw,pub'
    assert [row[1] for row in read("items", text)] == ["jazz|live music", None, "café", "pub"]


@pytest.mark.parametrize(
    "cells", ["$1,234.50;$12.25", "1.234,50 €;12,25 €", "1\xa0234,5;12,25", "1'234.50;12.25"]
)
def test_money(read, cells):
    text = "item;price\nx;{}\ny;{}".format(*cells.split(";"))
    assert read("items", text) == [["x", 1234.5], ["y", 12.25]]
    with pytest.raises(InputError, match="plain number"):
        read("items", text + "\nz;£3")


def test_thousands_of_seats(read):
    rows = read("items", "item;capacity\nx;1,200\ny;1.000\nz;80.0\nw;")
    assert [seats for _, seats in rows] == [1200, 1000, 80, None]


def test_guest_lists(read):
    text = "Order #,Order Date,Email,Event ID,Attendee Status\n" + "".join(
        f"9,2024-01-02,{user},77,{answer}\n"
        for user, answer in zip("abc", ["Attending", "Not Attending", "Checked In"], strict=True)
    )
    rows = read("actions", text, columns={"user": "Email", "time": "Order Date"})
    assert [row[3] for row in rows] == [True, False, True]

    text = "email,approval_status\na,approved\n\nb,declined\nc,invited\nd,Sure\ne,\n"
    given = {"columns": {"user": "email"}}
    with pytest.raises(InputError, match="--item ID"):
        read("actions", text, **given)
    with pytest.raises(InputError, match=r"--ignore.*'invited', 'Sure'") as refusal:
        read("actions", text, **given, item="party")
    assert "--skip-invalid" not in str(refusal.value)
    rows = read("actions", text, **given, item="party", yes="sure", ignore=["invited", ""])
    assert rows == [["a", "party", True], ["b", "party", False], ["d", "party", True]]
    with pytest.raises(InputError, match="its own items"):
        read("actions", "user,event_id\na,x\nb,y", item="party")


def test_skipping_is_advised_only_where_it_loses_no_good_row(read):
    text = "user,item,time\n" + "a,x,2024-01-01\n" * 200
    for rows in ("b,,2024-01-01\n" * 50, "b,x,soon\n"):
        with pytest.raises(InputError, match="--skip-invalid"):
            read("actions", text + rows)
    with pytest.raises(InputError, match=r"Nothing was loaded\.$"):
        read("actions", text + "b,x,3 mai 2024\n" * 50)


@pytest.mark.parametrize("header", ["event_id,venue", "item_id,event_id", "id,location"])
def test_an_item_is_not_taken_for_its_venue(read, header):
    assert read("items", f"{header}\nx,hall\ny,hall") == [["x"], ["y"]]


def test_an_export_from_neo4j_browser(read):
    text = 'user,item,time\n"""ann""","""quiz""","""2024-01-02T00:00:00Z"""\n'
    assert read("actions", text) == [["ann", "quiz", day(2)]]
    assert read("users", 'user\n"""ann"""\nann') == [['"ann"'], ["ann"]]


def test_a_file_in_two_encodings_is_refused(read):
    with pytest.raises(InputError, match=r"garbled UTF-8.*line 2"):
        read("users", "user\nrenée\n".encode() + "björn".encode("cp1252"))


@pytest.mark.parametrize(
    ("one", "what"),
    [
        ("2.0", ".0 added"),
        ("NULL", "missing value"),
        ("user_id", "a header"),
        ("# FromNodeId", "a comment"),
        ("12 13 14", "a list"),
        ("['a', 'b']", "a list"),
        ('"ann"', "in quotes"),
        ("renÃ©e", "garbled"),
        ("```", "a footer"),
    ],
)
def test_an_id_that_is_plainly_something_else_is_pointed_out(caplog, one, what):
    usual = ["2", "2.05", "#jazz", "Ann Lee", "auth0|5f", "{3F25-04E0}", "SÃO", "o'brien", "[x]"]
    warn_of_spoilt_ids(pd.Index([*usual, one]), "users")
    (warning,) = caplog.messages
    assert warning.startswith("1 of the users")
    assert what in warning
