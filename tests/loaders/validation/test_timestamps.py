from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swaygraph.errors import InputError
from swaygraph.times import parse_time
from swaygraph_loaders.formats import Reading
from swaygraph_loaders.validation.timestamps import parse_times
from tests.helpers import day


def moments(*texts, **flags):
    found = parse_times(pd.Series(texts, dtype="str"), Reading(flags=flags).options("actions"))
    return found.millis.to_numpy(object, na_value=None).tolist()


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("2024-05-13 10:00:00+00", "2024-05-13T10:00"),
        ("2024-05-13 10:00:00.123456789 -0530", "2024-05-13T15:30:00.123"),
        ("2024-05-13 10:00:00.5 UTC", "2024-05-13T10:00:00.500"),
        ("20240513T100000Z", "2024-05-13T10:00"),
        ("20240513100000", "2024-05-13T10:00"),
        ("20240513", "2024-05-13"),
        ("2024/5/1", "2024-05-01"),
        ("13.05.2024 10:00", "2024-05-13T10:00"),
        ("5/13/2024 12:30 AM", "2024-05-13T00:30"),
        ("5/13/24, 1:30:05\u202fpm", "2024-05-13T13:30:05"),
        ("05/05/2024", "2024-05-05"),
        ("1-May-24", "2024-05-01"),
        ("Wednesday, May 1st, 2024 at 6 PM", "2024-05-01T18:00"),
        ("Wed, 01 May 2024 10:00:00 GMT", "2024-05-01T10:00"),
        ("Tue Apr 03 18:00:07 +0200 2012", "2012-04-03T16:00:07"),
        ("2024-05-13T12:00:00+02:00[Europe/Rome]", "2024-05-13T10:00"),
        ("2024-05-13T10:00Z[UTC]", "2024-05-13T10:00"),
        ("2024-05-13T12:00[Europe/Rome]", "2024-05-13T10:00"),
        ("2024-01-13 05:00 America/New_York", "2024-01-13T10:00"),
        ("May 13, 2024 3:00 AM PDT", "2024-05-13T10:00"),
        ("Mon May 13 12:00:00 CEST 2024", "2024-05-13T10:00"),
        ("Mon May 13 2024 12:00:00 GMT+0200 (Central European Summer Time)", "2024-05-13T10:00"),
        ("2024-05-13 10:00:00 +0000 UTC", "2024-05-13T10:00"),
        ("1.284967588e+9", "2010-09-20T07:26:28"),
        ("infinity", "9999-12-31"),
        ("1715594400", "2024-05-13T10:00"),
        ("1715594400.001", "2024-05-13T10:00:00.001"),
        ("1715594400123", "2024-05-13T10:00:00.123"),
        ("1715594400123000000", "2024-05-13T10:00:00.123"),
        ("1969-12-31T23:59:59.9995Z", "1969-12-31T23:59:59.999"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_spellings(text, iso):
    expected = pd.Timestamp(iso).to_datetime64().astype("datetime64[ms]").astype(int)
    assert moments(text) == moments("soon", text)[1:] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        *("now", "2024", "45413", "0", "17155944001", "1.71559E+12", "10:00", "May 2024"),
        *("2024-02-30", "2024-13-01", "31/31/2024", "1 Foo 2024", "2024-05-01 24:00", "1/2/3"),
        *(
            "2024-05-01 13:00 PM",
            "2024-05-01 10:00 CST",
            "2024-05-01 10:00 Mars/Gale",
            "0000-00-00 00:00:00",
        ),
    ],
)
def test_what_is_not_surely_a_time_is_not_read(text):
    assert moments(text) == [None]


@pytest.mark.parametrize(
    ("texts", "time_format", "iso"),
    [
        (["01/02/2024"], "day-first", "2024-02-01"),
        (["01/02/2024"], "month-first", "2024-01-02"),
        (["01.02.2024 10:00"], "%d.%m.%Y %H:%M", "2024-02-01T10:00"),
        (["01/02/2024", "13/01/2024", "01/13/2024"], "day-first", "2024-02-01"),
        (["13/01/24"], "%y/%m/%d", "2013-01-24"),
        (["202405011030"], "%Y%m%d%H%M", "2024-05-01T10:30"),
        (["202405011030"], "epoch-milliseconds", "1976-05-31T15:36:51.030"),
    ],
)
def test_two_readings_need_a_flag(texts, time_format, iso):
    with pytest.raises(InputError, match="--time-format"):
        moments(*texts)
    assert moments(*texts, time_format=time_format)[0] == parse_time(iso)


def test_small_numbers_are_read_only_when_their_unit_is_named():
    assert moments("20240501", "1715594400", "1715594401")[0] is None
    assert moments("20240501", "0", time_format="epoch-seconds") == [20_240_501_000, 0]
    serial = moments("45413.4166667", time_format="spreadsheet", timezone="Europe/Rome")
    assert serial == [parse_time("2024-05-01T08:00")]


def test_an_exponent_is_read_unless_it_has_lost_digits():
    assert moments("1.7e+09", "1715594400", "1.71559E+09") == [17 * 10**11, 1715594400000, None]
    assert moments("1.71559e+09", "1.7156e+09") == [None, None]


def test_a_zone_in_the_cell_wins_and_the_flag_says_what_cst_is():
    texts = ["2024-01-02 08:00 CST", "2024-01-02 01:00 Europe/Rome", "2024-01-02 08:00"]
    assert moments(*texts, timezone="Asia/Shanghai") == [day(2)] * 3


def test_a_pattern_is_the_only_spelling_but_for_iso():
    texts = ["02/01/2024", "01/13/2024", "2024-01-03", "now"]
    assert moments(*texts, time_format="%d/%m/%Y") == [day(2), None, day(3), None]


def test_one_date_proves_the_order_for_its_whole_file_and_no_other(read, tmp_path):
    assert read("friends", "user,friend,since,until\na,b,02/01/2024,13/01/2024", "a.csv") == [
        ["a", "b", day(2), day(13)]
    ]
    (tmp_path / "b.csv").write_text("user,friend,since,until\na,c,02/01/2024,")
    with pytest.raises(InputError, match=r"b\.csv.*ambiguous"):
        read("friends", tmp_path / "?.csv")


def test_when_the_clocks_change(read):
    text = "user,item,time\na,x,2024-10-27 02:30\nb,x,2024-10-27 02:30Z\nc,x,2024-03-31 02:30"
    with pytest.raises(InputError, match=r"(?s)skipped.*line 4.*twice.*--repeated-hour.*line 2"):
        read("actions", text, timezone="Europe/Rome")
    for which, hour in [("first", "00:30"), ("second", "01:30")]:
        rows = read("actions", text, timezone="Europe/Rome", repeated_hour=which, skip_invalid=True)
        assert [row[2] for row in rows] == [parse_time(f"2024-10-27T{h}") for h in (hour, "02:30")]
    # That day began at one o'clock.
    assert moments("2018-11-04", timezone="America/Sao_Paulo") == [parse_time("2018-11-04T03:00")]
    assert None not in moments("9999-12-31", "0001-01-01", "1500-01-01", timezone="Asia/Tokyo")


@pytest.mark.parametrize(
    "flags", [{"timezone": "Rome"}, {"time_format": "%d/%m"}, {"time_format": "%Y%Q"}]
)
def test_a_bad_flag_is_named(flags):
    with pytest.raises(InputError, match="--time"):
        moments("2024-01-01", **flags)


@given(
    st.lists(st.integers(200_000_000, 1_700_000_000), min_size=1, max_size=20),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%d %B %Y %I:%M:%S %p", "%m/%d/%Y %H:%M:%S"]),
    st.sampled_from(["America/New_York", "Asia/Kolkata", "Europe/Dublin"]),
)
def test_times_written_by_the_standard_library_come_back(seconds, pattern, zone):
    seconds = [*seconds, 1715594400]  # the 13th, which shows where the month is
    local = [datetime.fromtimestamp(s, UTC).astimezone(ZoneInfo(zone)) for s in seconds]
    found = moments(*(moment.strftime(pattern) for moment in local), timezone=zone)
    for moment, second, millis in zip(local, seconds, found, strict=True):
        twice = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
        assert millis == (None if twice and "%z" not in pattern else second * 1000)
