import pandas as pd
import pytest

from tests.helpers import execute


@pytest.mark.long
def test_gowalla_gets_one_edge_per_tie_and_direction(graph, data):
    folder = data / "gowalla"
    graph.load(**{name: folder / f"{name}.csv.gz" for name in ("friends", "actions", "items")})
    run = graph.refresh().iloc[0]
    ties = set(pd.read_csv(folder / "friends.csv.gz", dtype="str").itertuples(index=False))
    edges = list(graph.export_influence()[["source", "target"]].itertuples(index=False))
    assert sorted(edges) == sorted(ties | {(b, a) for a, b in ties})
    assert run["auc"] > 0.8


@pytest.mark.default_model
def test_on_meetup_no_means_no_and_no_finished_event_is_forecast(graph, data):
    folder = data / "meetup"
    graph.load(actions=folder / "actions.csv.gz", items=folder / "items.csv.gz")
    as_of = graph.refresh().at[0, "as_of"]
    answers = pd.read_csv(folder / "actions.csv.gz", dtype="str")
    for status, kind in (("yes", "ACTED_ON"), ("no", "DECLINED")):
        rows = answers.loc[answers["status"] == status, ["user", "item"]]
        stored = execute(graph, f"MATCH (u)-[:{kind}]->(i) RETURN u.id, i.id")
        assert stored == set(rows.itertuples(index=False))
    forecasts = graph.cypher(
        "MATCH (u)-[:LIKELY_TO]->(i) RETURN u.id AS user, i.id AS item, i.startsAt AS starts"
    )
    assert forecasts["user"].nunique() == answers["user"].nunique()
    assert forecasts["starts"].min() > as_of
    assert forecasts.merge(answers).empty
