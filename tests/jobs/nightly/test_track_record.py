import json

import pandas as pd
import pytest

from swaygraph.runs.record import RunRecord
from swaygraph.runs.retention import awaited, stood
from swaygraph.times import DAY
from tests.helpers import execute, run_statuses

START = pd.Timestamp("2025-03-01", tz="UTC")
FORECASTS = """MATCH (u)-[f:LIKELY_TO]->(i)
    RETURN u.id AS user, i.id AS item, f.probability AS probability"""
TURNOUT = """MATCH (i:Item) WHERE i.expected IS NOT NULL RETURN i.id AS item, i.startsAt AS starts,
    i.expected AS expected, i.expectedLow AS low, i.expectedHigh AS high"""


def day(number):
    return START + pd.Timedelta(days=number)


def night(number, status="superseded", **changes):
    run = RunRecord(number, status, "m", number * DAY, 30 * DAY, 0, [], {})
    return run._replace(**changes)


def test_one_run_a_horizon_outlasts_the_usual_five():
    kept, last_seen = [], {}
    for number in range(100):
        runs = [night(number, "published"), *kept]
        wanted = awaited(runs)
        kept = [night(run.id) for run in runs if run.id > number - 5 or run.id in wanted]
        last_seen |= {run.id: number for run in runs}
        assert len(kept) <= 7
    assert {run: at for run, at in last_seen.items() if at >= run + 30} == {0: 37, 30: 67, 60: 97}


def test_only_forecasts_that_were_left_to_stand_are_scored():
    runs = [
        night(7, "published", as_of=DAY),
        night(6, figures={"updated": 1.0}),
        night(5, withheld="too few dates"),
        *(night(4, status) for status in ("rolled-back", "refused", "abandoned")),
        night(1),
    ]
    assert [run.id for run in stood(runs)] == [7]


def test_published_forecasts_are_scored_against_what_happened(graph, town, command):
    graph.settings.keep_runs = 1
    first = town.actions.sort_values("time").drop_duplicates(["user", "item"])
    graph.load(**town.tables | {"actions": first[first["time"] < START]})
    graph.refresh("popularity", as_of=START)
    published = graph.cypher(FORECASTS)
    events = graph.cypher(TURNOUT).set_index("item")
    window = first[first["time"].between(START, day(30), "left")]
    late = window.merge(published).iloc[:5][list(first)]

    graph.load(actions=pd.concat([first, late]).drop_duplicates(keep=False))
    assert graph.status().track_record.empty
    graph.refresh("popularity", as_of=day(31))
    assert run_statuses(graph).keys() == {1, 2}
    (early,) = graph.status().track_record.to_dict("records")
    assert (early["run"], early["state"], early["forecasts"]) == (1, "provisional", len(published))
    assert early["expected"] == pytest.approx(published["probability"].sum())
    assert early["came_true"] == len(window.merge(published)) - 5 > 0

    graph.load(actions=late)
    gone = window["user"].value_counts().index[0]
    graph.privacy_opt_out(gone)
    graph.refresh("popularity", as_of=day(38))
    assert run_statuses(graph).keys() == {2, 3}
    (final,) = json.loads(command("status", "--json").stdout)["track_record"]
    window, published = (rows[rows["user"] != gone] for rows in (window, published))
    assert (final["state"], final["forecasts"]) == ("final", len(published))
    assert (final["came_true"], final["actions"]) == (len(window.merge(published)), len(window))
    events = events[events["starts"] <= day(30)]
    came = window["item"].value_counts().reindex(events.index, fill_value=0)
    assert final["events"] == len(events) > 5
    assert final["turnout_error"] == pytest.approx((events["expected"] - came).abs().mean())
    assert final["turnout_coverage"] == came.between(events["low"], events["high"]).mean()
    execute(graph, "MATCH (run:Run {id: 2}) REMOVE run.pairs")
    printed = command("status").stdout
    assert "Track record" in printed
    assert "The figures of run 2 are an earlier version's" in printed

    path = graph.folder / "track-record.json"
    assert not any(user in path.read_text() for user in town.users["user"])
    path.write_text("{")
    assert "is damaged" in graph.status().problems[0]
    graph.clean()
    assert not path.exists()
