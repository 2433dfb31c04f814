"""An attached graph's ids and times are read as a file's are, and doctor sees what refresh sees."""

import random
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.schema.mapping import GraphMapping
from swaygraph.store.schema import Schema
from swaygraph.times import parse_time
from swaygraph_loaders.options import ReadOptions
from swaygraph_loaders.validation.timestamps import parse_times
from tests.attaching import wipe
from tests.helpers import Inspectable, execute

GIGS = {
    "users": {"label": "Person", "id": "pid"},
    "items": {"label": "Gig", "id": "gid"},
    "friends": {"type": "KNOWS"},
    "actions": {"type": "WENT", "time": "at"},
}
DAYS = [f"2024-05-0{day}T10:00:00Z" for day in (1, 2, 3)]
PATTERNS = """%Y-%m-%d|%Y-%m-%dT%H|%Y-%m-%d %H:%M|%Y-%m-%dT%H:%M:%S.%f|%Y-%m-%dT%H:%M:%S%z
    |%Y-%m-%d %H:%M:%S %z|%Y-%m-%d %H:%M:%S,%f UTC|%Y-%m-%dt%H:%Mz|%Y/%m/%d %H:%M|%Y.%m.%d|%Y%m%d
    |%Y%m%d%H%M%S|%Y%m%dT%H%M%SZ|%d-%b-%y|%d %B %Y|%B %d, %Y %I:%M %p|%b %d %Y at %I%p
    |%a %b %d %H:%M:%S %z %Y|%a, %d %b %Y %H:%M:%S GMT|%A, %B %d, %Y|%d.%m.%Y %H:%M
    |%m/%d/%Y %I:%M %p|%m/%d/%y|%s|%s000|%s.25
    |%Y-%m-%dT%H:%M%z[Europe/Rome]|%Y-%m-%dT%H:%M[Asia/Kolkata]
    |%Y-%m-%d %H:%M America/Argentina/Buenos_Aires|%b %d, %Y %I:%M %p %Z|%a %b %d %H:%M:%S %Z %Y
    |%a %b %d %Y %H:%M:%S GMT%z (Some Standard Time)|1.284967588e+9|infinity"""
NO_TIMES = """0000-00-00 00:00:00|2023-02-29|2024-04-31 10:00|2024-13-01|2024-05-01 24:30
    |2024-05-01 10:61|2024-05-01T10:00+25:00|2024-05-01 13:00 pm|2024-05-01 10:00 - 12:00
    |May 1 10:00|1 Foo 12 10:00|2024-05|10:00|soon|2024-05-01 10:00 CST|2024-05-01T
    |20240532|0|1e300|03/04/2024"""


def listed(text):
    return [part.strip() for part in text.split("|")]


@pytest.fixture
def gigs(graph):
    """Makes three people who know each other in a row, and who each went to a gig."""

    def make(ids=(1, 2, 3), times=DAYS, **settings):
        execute(graph, "MATCH (theirs:Person|Gig) DETACH DELETE theirs")
        execute(
            graph,
            """CREATE (a:Person {pid: $ids[0]}), (b:Person {pid: $ids[1]}),
                (c:Person {pid: $ids[2]}), (q:Gig {gid: 'quiz'}), (h:Gig {gid: 'hike'}),
                (a)-[:KNOWS]->(b), (b)-[:KNOWS]->(c),
                (a)-[:WENT {at: $at[0]}]->(q), (b)-[:WENT {at: $at[1]}]->(q),
                (c)-[:WENT {at: $at[2]}]->(h)""",
            ids=list(ids),
            at=times,
        )
        return Inspectable(attach=GIGS | settings)

    wipe(graph)
    yield make
    wipe(graph)


def as_attached(graph, values, **settings):
    schema = Schema(GraphMapping(attach=GIGS | settings))
    read = schema.rewrite("MATCH ()-[went:ACTED_ON]->() RETURN went.at.epochMillis").split("RETURN")
    query = f"RETURN [went IN $rows | {read[1]}]"
    rows = [{"at": value} for value in values]
    return graph.connection.driver.execute_query(query, schema.parameters, rows=rows)[0][0][0]


def as_file(value, **options):
    try:
        (millis,) = parse_times(pd.Series([value], dtype="str"), ReadOptions(**options)).millis
    except InputError:
        return None
    return None if pd.isna(millis) else millis


@pytest.mark.parametrize(
    "options", [{"timezone": "Asia/Tokyo"}, {"time_format": "month-first"}], ids=str
)
def test_every_spelling_of_a_time_reads_as_in_a_file(graph, options):
    draw, start = random.Random(0), datetime(2002, 1, 1, tzinfo=UTC)
    zones = [ZoneInfo(name) for name in ("Europe/Rome", "America/New_York")]
    moments = [start + timedelta(seconds=draw.uniform(0, 7e8)) for _ in range(3)]
    moments += [datetime(2024, 2, 29, tzinfo=UTC), datetime(2024, 5, 1, 10, 5, tzinfo=UTC)]
    spellings = [
        f"{moment.astimezone(draw.choice(zones)):{pattern}}"
        for pattern in listed(PATTERNS)
        for moment in moments
    ]
    found = dict(zip(spellings, as_attached(graph, spellings, **options), strict=True))
    assert found == {text: as_file(text, **options) for text in spellings}
    assert sum(time is None for time in found.values()) < len(found) / 10


def test_what_is_no_time_is_left_unread_and_fails_no_query(graph):
    values = [*listed(NO_TIMES), True, [1, 2], float("nan"), 10**16]
    assert as_attached(graph, values) == [None] * len(values)
    assert as_attached(graph, [1e300, float("nan")], epoch="seconds") == [None, None]


def test_doctor_fails_just_when_refresh_would_and_says_the_same(gigs):
    times = ["2024-05-01T12:00+02:00[Europe/Rome]", "2024-05-02 10:00:00 UTC", DAYS[2]]
    with gigs(times=times) as theirs:
        assert theirs.doctor().set_index("check").at["mapping", "result"] == "ok"
        assert sorted(theirs.snapshot().history().actions.time) == [*map(parse_time, DAYS)]
    for given, cause in [
        ({"ids": [1, 2, 2]}, "several users each (the first is '2')"),
        ({"ids": ["1", "2 ", "3"]}, "1 of 3 values cannot be read: '2 '"),
        (
            {"times": [*DAYS[:2], "0000-00-00 00:00:00"]},
            """attach.actions.time = "at": 1 of 3 values cannot be read: '0000-00-00 00:00:00'""",
        ),
        ({"times": [*DAYS[:2], "2024-05-03 10:00 Europe/Roma"]}, "Europe/Roma"),
        ({"times": [2024050110, 2024050210, 2024050310]}, "may be a date"),
        ({"times": [" ", float("nan"), "NULL"]}, "these actions have no times"),
    ]:
        with gigs(**given) as theirs:
            with pytest.raises(InputError, match=re.escape(cause)) as refusal:
                theirs.refresh("ic-em")
            found = theirs.doctor().set_index("check").loc["mapping"]
        assert found.tolist() == ["failed", str(refusal.value)]


def test_an_opt_out_holds_for_a_float_id(gigs):
    with gigs([1.0, 2.0, 3.0], [float(parse_time(day)) for day in DAYS]) as theirs:
        theirs.refresh("ic-em")
        assert set(theirs.export_influence()["source"]) == {"1", "2", "3"}
        theirs.privacy_opt_out("2")
        theirs.refresh("ic-em", force=True)
        assert theirs.export_influence().empty


def test_only_a_failed_index_of_our_own_stops_a_refresh(graph, gigs):
    with gigs(ids=["1", "2", "3" * 9000]) as theirs:
        execute(graph, "CREATE (:Note {text: $long})", long="x" * 9000)
        execute(graph, "CREATE INDEX theirs FOR (note:Note) ON (note.text)")
        with pytest.raises(InputError, match=r"could not index Person\.pid"):
            theirs.refresh("friend-count")
        assert "cannot be read: '333" in theirs.doctor().set_index("check").at["mapping", "detail"]
        execute(graph, "MATCH (person:Person) SET person.pid = left(person.pid, 1)")
        assert theirs.refresh("friend-count").at[0, "influences"] == 4
    assert execute(graph, "SHOW INDEXES YIELD name, state WHERE state <> 'ONLINE'") == {
        ("theirs", "FAILED")
    }
