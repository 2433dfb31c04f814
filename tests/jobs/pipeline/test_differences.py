import logging

import numpy as np
import pandas as pd

from swaygraph.runs.artifact import Run
from swaygraph.simulation import simulate_town
from swaygraph.store.publish import predictions
from swaygraph.store.publish.tolerance import outdated
from tests.helpers import execute, with_bot
from tests.jobs.test_crashes import interrupt

STORED = {
    "influences": "MATCH (a)-[x:INFLUENCES]->(b) RETURN x {.*, source: a.id, target: b.id} AS x",
    "forecasts": "MATCH (a)-[x:LIKELY_TO]->(b) RETURN x {.*, user: a.id, item: b.id} AS x",
    "users": "MATCH (x:User) WHERE x.influence IS NOT NULL RETURN x {.*, user: x.id} AS x",
    "items": "MATCH (x:Item) RETURN x {.*, item: x.id} AS x",
}
# Stated apart from the code's table, as docs/graph.md has them.
SHARES = {
    **dict.fromkeys(["probability", "low", "high", "delay", "exposures", "wordOfMouth"], 0.1),
    **dict.fromkeys(["influence", "susceptibility", "brought", "networkValue"], 0.01),
    "together": 0.05,
}
FLOORS = {
    **dict.fromkeys(["probability", "low", "high", "wordOfMouth"], 1e-4),
    **dict.fromkeys(["influence", "susceptibility"], 1e-4),
    "together": 5e-4,
}
RUNS = "MATCH ()-[e:INFLUENCES|LIKELY_TO]->() RETURN DISTINCT e.run"


def assert_shows_its_run(graph, exact=False):
    run, found = graph.published_run(), {}
    for name, query in STORED.items():
        saved = run.items().reset_index() if name == "items" else run.table(name)
        ids = [column for column in ("source", "target", "user", "item") if column in saved]
        saved = saved.drop(columns="until", errors="ignore").set_index(ids)
        found[name] = stored = pd.DataFrame(graph.cypher(query)["x"].tolist()).set_index(ids)
        assert name == "items" or sorted(stored.index) == sorted(saved.index)
        stored, saved = stored.reindex(columns=saved.columns), saved.reindex(stored.index)
        for column in saved:
            share = 0 if exact else SHARES.get(column, 0)
            floor = FLOORS.get(column, 0) if share else 0
            old, new = (rows[column].to_numpy(float, na_value=np.nan) for rows in (stored, saved))
            np.testing.assert_allclose(old, new, share, floor, err_msg=column)
    ties, users = found["influences"], found["users"]
    for score, end, how in (("influence", "source", "sum"), ("susceptibility", "target", "mean")):
        total = ties.groupby(end)["probability"].agg(how)
        np.testing.assert_allclose(total, users[score][total.index], 0.112, 1e-3)
    return ties


def test_what_counts_as_outdated():
    for name, old, near, far in [
        ("probability", 0.5, [0.5, 0.46, 0.55], [0.45, 0.56, np.nan]),
        ("probability", 0.0002, [0.00011, 0.00029], [0.00031, 0]),
        ("low", 0.0, [0.0], [1e-9]),
        ("delay", np.nan, [np.nan], [2.0]),
        ("exposures", 5, [5], [6]),
        ("exposures", 40, [44], [45]),
        ("adoptions", 40, [40], [41]),
        ("community", 1000, [1000], [1001, np.nan]),
    ]:
        wanted = pd.DataFrame({name: near + far})
        stored = wanted.assign(**{name: old})
        assert outdated(stored, wanted).tolist() == [False] * len(near) + [True] * len(far), name
        same = [value == old or np.isnan([value, old]).all() for value in near + far]
        assert (~outdated(stored, wanted, exact=True)).tolist() == same


def test_a_forecast_is_renewed_long_before_it_runs_out():
    wanted = pd.DataFrame({"until": [1030, 1030, 1004, 1004]})
    stored = pd.DataFrame({"until": [1023, 1022, 1004, 1002]})
    assert outdated(stored, wanted, as_of=1000).tolist() == [False, True, False, True]


def test_nights_write_what_has_moved_and_errors_do_not_add_up(graph, town, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "swaygraph")
    last = town.actions["time"].max()
    graph.load(**town.tables | {"actions": town.actions[town.actions["time"] < last.floor("D")]})
    graph.refresh()
    graph.load(actions=town.actions)
    graph.refresh()
    ties = assert_shows_its_run(graph)
    lapsed = "MATCH ()-[e:LIKELY_TO]->(), (run:Run {id: 2}) WHERE NOT e.until > run.asOf RETURN e"
    assert not execute(graph, lapsed)
    written = (ties["run"] == 2).sum()
    assert 0 < written < len(ties) / 4
    assert f"({written:,} of {len(ties):,} influences" in caplog.text
    assert ((ties["low"] <= ties["probability"]) & (ties["probability"] <= ties["high"])).all()
    back = ties["together"].swaplevel().reindex(ties.index)
    np.testing.assert_allclose(ties["together"], back, 0.11, 1e-3)

    # Every tie sinks by 4% a night, which is within the tolerance of the night before.
    run, part = graph.published_run(), Run.part
    with graph.writing() as lease:
        predictions.publish(lease, run, "setup")
        for night, rewritten in enumerate([0, 0, len(ties), 0], 1):

            def sunk(run, number, scale=0.96**night):
                found = part(run, number)
                found.influences["probability"] *= scale
                return found

            monkeypatch.setattr(Run, "part", sunk)
            caplog.clear()
            predictions.publish(lease, run, "setup")
            edges = len(ties) + len(run.table("forecasts"))
            assert f"Wrote {rewritten:,} of {edges:,} edges" in caplog.text


def test_when_publishing_is_exact(graph, monkeypatch):
    town = simulate_town(users=60, actions_per_user=12, seed=1)
    graph.load(**with_bot(town))
    first, second, third = town.users["user"][:3]
    choices = {"model": "friend-count", "force": True}

    def is_exact(**changes):
        """Whether a refresh overwrites a difference that is far within the tolerance."""
        execute(graph, "MATCH ()-[e:INFLUENCES]->() SET e.probability = e.probability * 1.0001")
        choices.update(changes)
        run = graph.refresh(**choices).at[0, "run"]
        exact = execute(graph, RUNS) == {(run,)}
        assert_shows_its_run(graph, exact)
        return exact

    assert graph.refresh(**choices).at[0, "bots"] == 1
    assert not is_exact()  # though the bot is flagged again
    assert is_exact(exact=True)
    assert not is_exact(exact=False)
    assert is_exact(horizon="29d")
    assert is_exact(seed=1)

    graph.exclude(first)
    assert is_exact()
    graph.privacy_opt_out(categories=town.items.at[0, "category"])
    assert is_exact()
    graph.privacy_erase(second)
    assert execute(graph, RUNS) == {(graph.published_run().id,)}
    assert_shows_its_run(graph, exact=True)
    assert not is_exact()

    # The run that comes back was learned with someone who has opted out since.
    graph.privacy_opt_out(third)
    assert is_exact()
    graph.rollback()
    assert execute(graph, RUNS) == {(graph.published_run().id,)}
    assert is_exact()

    interrupt(monkeypatch, predictions, "write_part", lambda: graph.refresh(**choices))
    with graph.writing():
        assert execute(graph, RUNS) == {(graph.published_run().id,)}
    assert is_exact()

    # As an earlier version leaves the graph.
    execute(graph, "MATCH (run:Run) REMOVE run.setup")
    assert is_exact()
