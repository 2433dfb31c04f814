import json

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.runs import artifact
from swaygraph.store.publish import predictions
from tests.helpers import contents, execute, table, with_bot

EDGES = "MATCH (a)-[edge:INFLUENCES]->(b) RETURN a.id, b.id, id(edge)"
MEMBERS = "MATCH (user:User)-[:MEMBER_OF]->(c:Community) RETURN user.id, c.id"
RUNS = "MATCH (run:Run) RETURN run.id, run.status"


def forecasts(graph):
    return graph.cypher("""MATCH (u)-[f:LIKELY_TO]->(i) RETURN u.id AS user, i.id AS item,
        f.probability AS stored, f.until AS until, i.startsAt AS starts""")


def test_a_refresh_writes_what_the_contract_says(graph, town):
    graph.load(**town.tables)
    graph.load(users=table("user\nloner"))
    run = graph.refresh().iloc[0]

    edges = graph.export_influence()
    assert len(edges) == len(edges.merge(town.truth, on=["source", "target"])) == len(town.truth)
    assert edges["probability"].between(0, 1).all()
    assert (edges["adoptions"] <= edges["exposures"]).all()
    users = graph.cypher(
        "MATCH (u:User) RETURN u.id AS id, u.influence AS sway, u.susceptibility AS swayed"
    ).set_index("id")
    out, into = (edges.groupby(end)["probability"] for end in ("source", "target"))
    assert users["sway"][out.sum().index].to_numpy() == pytest.approx(out.sum().to_numpy())
    assert users["swayed"][into.mean().index].to_numpy() == pytest.approx(into.mean().to_numpy())
    sizes = "MATCH (c:Community) RETURN c.size = COUNT { (c)<-[:MEMBER_OF]-({community: c.id}) }"
    assert execute(graph, sizes) == {(True,)}

    stored = forecasts(graph)
    assert stored.groupby("user").size().reindex(users.index).min() >= 10
    assert stored.merge(town.actions).empty
    assert stored["stored"].to_numpy() == pytest.approx(
        graph.predict(stored[["user", "item"]])["probability"].to_numpy(), rel=1e-4
    )
    events = stored.dropna(subset="starts")
    assert (events["starts"] > run["as_of"]).all()
    assert (events["until"] <= events["starts"]).all()
    upcoming = town.items.loc[town.items["starts_at"] > run["as_of"], "item"]
    assert events.groupby("item").size().reindex(upcoming).fillna(0).min() >= 100


def test_the_next_night_updates_in_place_and_keeps_community_ids(graph, town):
    graph.load(**town.tables)
    graph.refresh("friend-count")
    edges, members = execute(graph, EDGES), execute(graph, MEMBERS)

    first, second = town.friends.iloc[0]
    # A new group whose ids sort first shifts all of Louvain's own labels.
    newcomers = [f"0{a},0{b}," for a in range(4) for b in range(a)]
    ended = f"{first},{second},2025-05-01"
    graph.load(friends=table("\n".join(["user,friend,until", ended, *newcomers])))
    graph.refresh("friend-count")

    now = execute(graph, EDGES)
    assert {edge[:2] for edge in edges - now} == {(first, second), (second, first)}
    assert len(now - edges) == 12
    assert len(execute(graph, MEMBERS) & members) > 0.85 * len(members)
    assert execute(graph, RUNS) == {(1, "superseded"), (2, "published")}


def test_the_next_writer_finishes_an_interrupted_publish(graph, town, monkeypatch):
    monkeypatch.setattr(artifact, "_ROWS_PER_PART", 1000)
    graph.load(**town.tables)
    graph.refresh("popularity")
    write, written = predictions.write_part, []

    def fail_later(*arguments):
        changed = write(*arguments)
        written.append(1 / (2 - len(written)))
        return changed

    with monkeypatch.context() as patch:
        patch.setattr(predictions, "write_part", fail_later)
        with pytest.raises(ZeroDivisionError):
            graph.refresh("friend-count")
    assert execute(graph, RUNS) == {(1, "published"), (2, "publishing")}
    runs_per_user = """MATCH (u:User) WITH [(u)<-[e:INFLUENCES]-() | e.run] +
        [(u)-[e:LIKELY_TO]->() | e.run] AS runs RETURN runs[0], all(r IN runs WHERE r = runs[0])"""
    assert execute(graph, runs_per_user) == {(1, True), (2, True)}

    graph.load(friends=town.friends[:1])
    assert execute(graph, RUNS) == {(1, "superseded"), (2, "published")}
    finished = contents(graph)
    graph.refresh("friend-count")
    assert [row.replace("('run', 3)", "('run', 2)") for row in contents(graph)] == finished


def test_with_no_ties_it_writes_forecasts_and_says_so(graph, town, caplog):
    graph.load(actions=town.actions)
    run = graph.refresh().iloc[0]
    assert (run["influences"], run["communities"]) == (0, 0)
    assert forecasts(graph)["user"].nunique() == town.actions["user"].nunique()
    assert "forecasts only" in caplog.text


def test_data_that_cannot_support_a_forecast_gets_none_and_is_told_why(graph, caplog):
    graph.load(friends=table("user,friend\na,b"), actions=table("user,item,time\na,x,2024-01-01"))
    assert "1 date" in graph.refresh().at[0, "withheld"]
    assert forecasts(graph).empty
    assert graph.query("influencers", user="a")["probability"].between(0, 1).tolist() == [True]
    for ask in (lambda: graph.predict(table("user,item\nb,x")), lambda: graph.audience("x")):
        with pytest.raises(InputError, match=r"no forecasts.*1 date"):
            ask()
    (problem,) = graph.status().problems
    assert "1 date" in problem
    for name, given in (("forecasts", {"user": "b"}), ("audience", {"item": "x"})):
        caplog.clear()
        assert graph.query(name, **given).empty
        assert problem in caplog.text


def test_a_run_of_format_1_opens(graph, town):
    graph.load(**town.tables)
    graph.refresh("popularity")
    run = graph.published_run()
    fields = json.loads((run.folder / "run.json").read_text())
    del fields["withheld"], fields["excluded_categories"]
    (run.folder / "run.json").write_text(json.dumps(fields | {"format": 1}))
    assert graph.published_run() == run


def test_a_stray_row_moves_neither_the_run_nor_the_audience(graph, town):
    venue = town.items.query("kind == 'venue'")["item"].iloc[0]
    graph.load(**town.tables)
    as_of = graph.refresh("popularity").at[0, "as_of"]
    before = graph.audience(venue).set_index("user")["probability"]
    graph.load(actions=table(f"user,item,time\n{before.index[0]},{venue},2026-06-01"))
    assert graph.audience(venue).set_index("user")["probability"].equals(before[1:])
    assert graph.refresh("popularity").at[0, "as_of"] == as_of
    assert graph.audience(venue).set_index("user")["probability"].equals(before[1:])


def test_bots_are_flagged_only_with_the_run_that_found_them(graph, town, monkeypatch):
    graph.load(**with_bot(town))
    monkeypatch.setattr(artifact.Run, "write", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        graph.refresh("popularity")
    assert graph.exclusions().empty


def test_nothing_to_learn_from_or_to_predict_with(graph):
    with pytest.raises(InputError, match="no actions"):
        graph.refresh()
    with pytest.raises(InputError, match="Nothing is published"):
        graph.predict(table("user,item\na,x"))
    with pytest.raises(InputError, match="epoch: no such setting"):
        graph.refresh("ifc-sidl", {"epoch": 1})


def test_predict_answers_every_row_and_says_which_are_special(graph, town, caplog):
    graph.load(**town.tables)
    as_of = graph.refresh().at[0, "as_of"]
    venues = town.actions.merge(town.items.query("kind == 'venue'"))
    user, done = venues.loc[0, ["user", "item"]]
    over = town.items.loc[town.items["starts_at"] < as_of, "item"].iloc[0]
    rows = [("who", done), (user, "what"), ("who", "what"), (user, done), ("who", over)]
    asked = pd.DataFrame([*rows, rows[0]], columns=["user", "item"])

    answers = graph.predict(asked)
    assert answers[["user", "item"]].equals(asked)
    assert (answers["probability"] > 0).tolist() == [True, True, True, False, False, True]
    assert graph.predict(asked, "60d").at[0, "probability"] > answers.at[0, "probability"]
    notes = ["new user", "new item", "new user and item", "already done", "closed", "new user"]
    assert answers["note"].tolist() == notes
    assert (answers["as_of"] == as_of).all()
    assert "2 of 6 pairs have the note: new user." in caplog.text
    assert graph.predict(asked[:0]).empty
