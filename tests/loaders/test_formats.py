import gzip

import pytest

from swaygraph.errors import InputError
from swaygraph.times import parse_time
from tests.helpers import day

CHECKINS = """\
0\t2024-01-02T00:00:00Z\t30.25\t-97.75\t22847
1\t2024-01-03T00:00:00Z\t0.0\t0.0\t420315
1\t\t\t\t
2\t2024-01-03T00:00:00Z\t230.5\t1\t9
3
"""
VENUE, OTHER = "4a" * 12, "4b" * 12
TIPS = f"""\
7\t"{VENUE}"\tnull\t"Best "pie"\t1704153600\t0\t2\t"{OTHER}"\tnull\t0\t"no"\t1704240000\t1\tnull
8
"""


def test_snap(read):
    content = gzip.compress(CHECKINS.encode())
    assert read("actions", content, "a.txt.gz", "snap") == [
        ["0", "22847", day(2)],
        ["1", "420315", day(3)],
        ["2", "9", day(3)],
    ]
    assert read.checked.rejected["line"].tolist() == [3, 5]
    assert read("items", content, "a.txt.gz", "snap") == [["22847", 30.25, -97.75]]
    for comments in ("", "# A network, made up\n# Nodes: 2\n# FromNodeId\tToNodeId\n"):
        assert read("friends", comments + "0\t1\n1\t0\n", format="gowalla") == [["0", "1"]]
    with pytest.raises(InputError, match="no item"):
        read("actions", "0\t1\n1\t0\n", format="snap")


def test_foursquare(read):
    bao = {"format": "foursquare-bao"}
    assert read("actions", TIPS, **bao) == [["7", VENUE, day(2)], ["7", OTHER, day(3)]]
    assert read("posts", TIPS, **bao) == [["7", day(2), 'Best "pie'], ["7", day(3), "no"]]
    with pytest.raises(InputError, match=r"no item \(first at line 3"):
        read("actions", TIPS + "9\tsomething\telse", **bao)
    venues = f'"{VENUE}"\t"Joe"\t40.5\t-74\t1 Main St\tNew York\tNY\t3\t4\n{OTHER}\tBar'
    assert read("items", venues, **bao) == [
        [VENUE, "Joe", "venue", 40.5, -74],
        [OTHER, "Bar", "venue", None, None],
    ]
    yang = "7\tv\tTue Apr 03 18:00:07 +0000 2012\t-240\n"
    moment = parse_time("2012-04-03T18:00:07")
    assert read("actions", yang, format="foursquare-yang") == [["7", "v", moment]]
    wider = yang.replace("v\t", "v\tc\tCafé\t40.7\t-74\t-240\t").replace("2012\t-240", "2012")
    with pytest.raises(InputError, match=r"has 8 fields, but .* names 4"):
        read("actions", wider.encode("latin-1"), format="foursquare-yang")
    assert read("actions", wider, header="user,item,,,,,,time") == [["7", "v", moment]]


def test_plancast_has_no_times_and_a_header_is_not_a_row(read):
    for text in ("1,10\n2,10\n", "user_id,event_id\n1,10\n2,10\n"):
        assert read("actions", text, format="plancast") == [["1", "10"], ["2", "10"]]
    assert read("follows", "2,1\n", format="plancast") == [["2", "1"]]


def test_postgres(read):
    text = 'a\t"Al\\tB\\\\n\t\\N\t\\N\tf\n'
    assert read("users", text, format="postgres") == [["a", '"Al\tB\\n', None, None, False]]
    text = "user_id,event_id,created_at,rsvp\na,x\\t,2024-01-02 00:00:00+00,f\n"
    expected = [["a", "x\\t", day(2), False]]
    assert read("actions", text) == read("actions", text, format="postgres") == expected
    assert read("actions", "a\tx\n", format="postgres") == [["a", "x"]]


def test_flixster(read):
    text = "userid\tmovieid\trating\tdate\r\n882359\t81\t1.5\t2024-01-02 00:00:00\r\n"
    expected = [["882359", "81", day(2)]]
    assert read("actions", text.encode("utf-16"), format="flixster") == expected
    assert read("actions", text.replace(" 00:", "\0 \x000\x000:"), format="flixster") == expected


@pytest.mark.parametrize(
    ("line", "item"),
    [
        ("a,0 b,0 c,60", "c:2"),
        ("a 0,b 0,c 60,", "c:2"),
        ("a,0 b,0 c,6.0e+1", "c:2"),
        ("a b 0,c 60", "c:2"),
        ("x;a,0,b,0,c,60", "x"),
    ],
)
def test_a_cascade_on_each_line(read, line, item):
    rows = read("actions", f"\n{line}\n", "c.txt", "cascades")
    assert rows == [["a", item, 0], ["b", item, 0], ["c", item, 60_000]]


def test_a_cascade_with_a_field_missing_is_refused_whole(read):
    text = "1,0 2,5\n1,0 2 3,9"
    assert len(read("actions", text, format="cascades", skip_invalid=True)) == 2
    assert set(read.checked.rejected["line"]) == {2}
