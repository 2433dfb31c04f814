import json
import shutil
import sys

import pandas as pd
import pytest

from swaygraph.errors import InputError, ServerError
from swaygraph.store.publish import values as stored
from swaygraph.values.options import ValuesOptions
from swaygraph.values.simulation import simulate_egos
from swaygraph.values.text import TextScorer
from swaygraph_jobs import Swaygraph
from tests.attaching import everything, wipe
from tests.helpers import empty, execute, table
from tests.jobs.test_crashes import kill_at

ODD = "a` b}) DETACH DELETE n // $x^$ é"
QUICK = ["--set=particles=2", "--set=generations=2", "--set=cv_folds=2"]


@pytest.fixture(scope="module")
def egos():
    return simulate_egos(120, 4)


def written(graph):
    """Every profile and pull, comparably."""
    texts = [
        """MATCH (p:ValueProfile) OPTIONAL MATCH (u)-[:HAS_VALUES]->(p)
            RETURN u.id AS user, '' AS friend, properties(p) AS found""",
        """MATCH (f)-[r:PULLS]->()<-[:HAS_VALUES]-(u)
            RETURN u.id AS user, f.id AS friend, properties(r) AS found""",
    ]
    return sorted(
        (user, friend, repr(sorted(found.items())))
        for text in texts
        for user, friend, found in graph.cypher(text).itertuples(index=False)
    )


def named(graph):
    return {name for row in written(graph) for name in row[:2]}


def test_forecasts_queries_and_figures(graph, egos, command, tmp_path):
    graph.load(scores=egos.scores.replace({"hedonism": ODD}), interactions=egos.interactions)
    assert "2022-01-01" in command("values", "forecast", "--out", "next.parquet").stdout
    rows = pd.read_parquet(tmp_path / "next.parquet")
    assert len(rows) == 120 * 5
    assert rows.groupby("user")["threshold"].mean().corr(egos.thresholds) > 0.9
    rows["change"] = rows["forecast"] - rows["latest"]

    mine = rows[rows["user"] == "u7"].set_index("dimension")
    line = graph.query("values-trajectory", user="u7").query("dimension == @ODD")
    past = egos.scores.query("user == 'u7' and dimension == 'hedonism'")
    assert line["value"].tolist() == [*past["score"], mine.at[ODD, "forecast"]]
    assert line["period"].tolist() == [*past["time"], mine.at[ODD, "period"]]
    assert line["forecast"].tolist() == [False] * 4 + [True]

    pulls = graph.query("values-pulls", user="u7")
    assert pulls.groupby("dimension")["pull"].sum().to_dict() == pytest.approx(dict(mine["pull"]))
    latest = rows.set_index(["user", "dimension"])["latest"]
    for friend, _, dimension, pull in pulls.itertuples(index=False):
        assert pull * (latest[friend, dimension] - latest["u7", dimension]) > 0
    assert set(pulls["user"]) <= set(egos.interactions.query("user == 'u7'")["other"][-5:])

    spread = graph.values_scores().groupby("dimension")["score"].std(ddof=0)
    shifts = ((rows["change"] / rows["dimension"].map(spread)) ** 2).groupby(rows["user"]).mean()
    shifting = graph.query("values-shifting", limit=5)
    assert shifting["user"].tolist() == shifts.nlargest(5).index.tolist()
    assert len(shifting.merge(rows, on=["user", "dimension", "change", "pull", "forecast"])) == 5

    # With no ties and no refresh, the communities are the simulator's two neighbourhoods.
    drift = graph.query("values-drift")
    expected = rows.groupby([rows["user"].str[1:].astype(int) // 60, "dimension"])["change"].mean()
    assert drift["members"].tolist() == [60] * 10
    assert drift["drift"].tolist() == pytest.approx(expected.tolist())

    assert len(graph.values_plot(tmp_path / "two.svg", ["u7", "u8"])) == 2 * 5 * 5
    assert len(graph.values_plot(tmp_path / "all.png")) == 2 * 5 * 5
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="no value profile"):
        graph.values_plot(tmp_path / "none.png", "nobody")

    figures = json.loads(command("values", "evaluate", "--json", *QUICK).stdout)
    assert len(figures) == 8
    assert figures["bounded-confidence"]["vs_shrinkage_high"] < 0 < figures["svr"]["sigma_test_mse"]
    shown = command("values", "evaluate", "--models=elastic-net", *QUICK).stdout
    assert all(part in shown for part in ("paper's table", "l1_ratio=", "vs_shrinkage", " to "))


def test_closest_contacts(graph):
    scores = "user,time,dimension,score\nann,2024-01-05,calm,1"
    met = """\
        user,other,time
        ann,cat,2024-01-01
        ann,cat,2024-01-02
        ann,dan,2024-01-03
        dan,ann,2024-01-04
        ann,eve,2024-06-30
        ann,bob,2024-01-05
        fay,ann,2024-01-01
        fay,ann,2024-01-02
        fay,ann,2024-01-03
        gus,ann,2024-01-03
        ann,gus,2023-12-31
        ann,gus,2024-07-01"""
    graph.load(scores=table(scores), interactions=table(met))
    closest = graph.values_contacts()
    assert closest["friend"].tolist() == ["cat", "dan", "eve", "bob", "fay"]
    assert (closest["sent"] + 10 * closest["received"]).tolist() == [2, 11, 1, 1, 30]
    graph.exclude("cat")
    assert graph.values_contacts({"contacts": 2})["friend"].tolist() == ["dan", "eve"]
    for settings, message in [
        ({}, "two periods running"),
        ({"source": "posts"}, "no posts"),
        ({"min_posts": 500}, "at least min_posts"),
        ({"period": "soon"}, "period"),
    ]:
        with pytest.raises(InputError, match=message):
            graph.values_forecast(settings=settings)
    with pytest.raises(InputError, match="no value model"):
        graph.values_evaluate(["nope"])


ENGLISH = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "min_posts": 2}
SAID = {
    "ann": ["We must obey the law and keep our traditions.", "Police keep the country safe."],
    "bob": ["People should be free to choose.", "Let everyone explore their own ideas."],
    "cat": ["One post is too few.", "One post is too few.", " "],
}


@pytest.fixture
def encoded(graph, monkeypatch):
    """The texts that the real encoder is given, for posts that are repeated in two half-years."""
    posts = [
        (user, f"2024-{month}-0{day}", said)
        for user, texts in SAID.items()
        for day, said in enumerate(texts, 1)
        for month in ("01", "07")
    ]
    posts = pd.DataFrame(posts, columns=["user", "time", "text"])
    graph.load(posts=posts, skip_invalid=True, rejected=graph.settings.home.parent / "blank.csv")
    given, score = [], TextScorer.score
    monkeypatch.setattr(TextScorer, "score", lambda *a: given.extend(a[1]) or score(*a))
    return given


def test_each_post_is_encoded_once_by_each_scorer(graph, encoded, command, monkeypatch):
    with pytest.raises(InputError, match="different texts in one period"):
        graph.values_scores()
    with pytest.raises(InputError, match="no waves"):
        graph.values_scores({"period": "waves"})
    with Swaygraph(device="cuda:99") as elsewhere, pytest.raises(InputError, match="cuda:99"):
        elsewhere.values_scores(ENGLISH)
    encoded.clear()

    scores = graph.values_scores(ENGLISH)
    assert sorted(encoded) == sorted(SAID["ann"] + SAID["bob"])
    by_user = scores.pivot_table("score", "dimension", "user")
    assert by_user.columns.tolist() == ["ann", "bob"]
    assert by_user.idxmax(axis="columns")[["conservation", "openness_to_change"]].tolist() == [
        "ann",
        "bob",
    ]
    (scorer,) = set(graph.values_forecast(settings=ENGLISH)["scorer"]) | set(scores["scorer"])
    assert execute(graph, "MATCH (p:ValueProfile) RETURN p.scorer") == {(scorer,)}
    assert len(encoded) == 4

    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "sentence_transformers", None)
        pd.testing.assert_frame_equal(graph.values_scores(ENGLISH), scores)
        # Another scorer uses none of these scores.
        with pytest.raises(InputError, match=r'pip install ".\[text\]"'):
            graph.values_scores({"min_posts": 2})
    words = [f"--set={name}={value}" for name, value in ENGLISH.items()]
    assert "bob" in command("values", "scores", "--device=cpu", *words).stdout

    (saved,) = (graph.settings.home / "post-scores").glob("*.parquet")
    saved.write_bytes(b"damaged")
    pd.testing.assert_frame_equal(graph.values_scores(ENGLISH), scores, atol=1e-5)
    graph.clean()
    assert not saved.parent.exists()


def test_erasure_reaches_the_scores_of_posts(graph, encoded, monkeypatch):
    folder = graph.settings.home / "post-scores"

    def authors():
        return {u for path in folder.rglob("*.parquet") for u in pd.read_parquet(path)["user"]}

    graph.values_scores(ENGLISH)
    (saved,) = folder.glob("*.parquet")
    (folder / ".partial-left").mkdir()
    shutil.copy(saved, folder / ".partial-left")
    assert authors() == {"ann", "bob"}
    graph.privacy_erase("ann")
    assert authors() == {"bob"}
    assert set(graph.values_scores(ENGLISH)["user"]) == {"bob"}
    assert len(encoded) == 4

    score = TextScorer.score

    def erased_meanwhile(*given):
        graph.privacy_erase("cat")
        return score(*given)

    monkeypatch.setattr(TextScorer, "score", erased_meanwhile)
    assert set(graph.values_scores(ENGLISH | {"min_posts": 1})["user"]) == {"bob"}
    assert authors() == {"bob"}


def test_the_future_and_the_excluded_change_nothing(graph, egos):
    gone = ["u1", "u70"]
    graph.load(**egos.tables)
    graph.values_forecast()
    assert execute(graph, "MATCH (:User {id: 'u1'})-[r:PULLS]->() RETURN count(r) > 0") == {(True,)}
    graph.exclude(gone)
    assert named(graph) == {"", *egos.thresholds.index.difference(gone)}

    returned = graph.values_forecast(as_of="2021-07-01")
    profiles = written(graph)
    assert set(returned["period"]) == {pd.Timestamp("2021-07-01", tz="UTC")}
    empty(graph)
    past = {
        name: rows[(rows["time"] < "2021-07-01") & ~rows.isin(gone).any(axis="columns")][::-1]
        for name, rows in egos.tables.items()
    }
    graph.load(**past)
    pd.testing.assert_frame_equal(graph.values_forecast(), returned)
    assert written(graph) == profiles


def test_ties_make_the_communities_and_stale_profiles_go(graph, egos):
    graph.load(**egos.tables, friends=table("user,friend\nu5,u99\nu99,u7"))
    graph.values_forecast()
    assert graph.query("values-drift")["members"].tolist() == [3] * 5
    execute(graph, "MATCH (:User {id: 'u1'})-[:SCORED]->(s) DETACH DELETE s")
    execute(graph, "MATCH (u:User {id: 'u2'}) DETACH DELETE u")
    graph.values_forecast()
    assert named(graph) == {"", *egos.thresholds.index.difference(["u1", "u2"])}
    assert execute(graph, "MATCH (p:ValueProfile) RETURN count(p)") == {(118 * 5,)}


def test_the_next_writer_finishes_a_killed_forecast(graph, egos):
    graph.load(**egos.tables)
    graph.values_forecast()
    expected = written(graph)
    graph.values_forecast(as_of="2021-07-01")
    earlier = written(graph)
    kill_at("swaygraph.store.publish.values:write_users", 1, "values", "forecast")
    assert written(graph) == earlier != expected
    graph.exclude("stranger")
    assert written(graph) == expected
    assert list((graph.folder / "values").iterdir()) == []


def test_users_change_whole_and_an_overtaken_change_is_dropped(graph, egos, tmp_path, monkeypatch):
    graph.load(**egos.tables)
    graph.values_forecast()
    write_users = stored.write_users

    def failing(nodes, users, *rest):
        write_users(nodes, users, *rest)
        if users.start:
            raise ServerError("gone")

    with monkeypatch.context() as patch:
        patch.setattr(stored, "_PROPERTIES_PER_BATCH", 3000)
        patch.setattr(stored, "write_users", failing)
        with pytest.raises(ServerError):
            graph.values_forecast(as_of="2021-07-01")
    shapes = """MATCH (u)-[:HAS_VALUES]->(p) WITH u, count(p) AS n, sum(toInteger(p.forecast)) AS f
        RETURN n, f"""
    assert execute(graph, shapes) == {(4, 1), (5, 1)}
    with Swaygraph(tmp_path / "other home") as other:
        other.values_forecast()
    graph.exclude("stranger")
    assert execute(graph, shapes) == {(5, 1)}


def test_the_night_infers_values_only_when_switched_on(graph, egos, town, monkeypatch):
    graph.load(**egos.tables)
    graph.load(**town.tables)
    monkeypatch.setenv("SWAYGRAPH_MODEL", "popularity")
    with Swaygraph() as default:
        default.run_night()
    assert written(graph) == []
    execute(graph, "MATCH ()-[a:ACTED_ON]->() DELETE a")
    with Swaygraph(nightly_values=True) as asked, pytest.raises(InputError, match="action"):
        asked.run_night()
    assert len(named(graph)) == 121


@pytest.mark.long
def test_an_attached_graph_gives_the_same_forecast(graph, egos):
    graph.load(**egos.tables)
    expected = graph.values_forecast()
    asked = {"values-drift": {}, "values-shifting": {}, "values-pulls": {"user": "u7"}}
    answers = {name: graph.query(name, **given) for name, given in asked.items()}
    wipe(graph)
    scores, met = (rows.astype({"time": "str"}).to_dict("records") for rows in egos.tables.values())
    for rows, cypher in (
        (scores, "CREATE (a)-[:GAVE]->(:Answer {on: row.time, of: row.dimension, n: row.score})"),
        (met, "MERGE (b:Person {id: row.other}) CREATE (a)-[:MET {on: row.time}]->(b)"),
    ):
        execute(graph, f"UNWIND $rows AS row MERGE (a:Person {{id: row.user}}) {cypher}", rows=rows)
    mapping = {
        "users": {"label": "Person"},
        "interactions": {"type": "MET", "time": "on"},
        "scores": {
            "type": "GAVE",
            "label": "Answer",
            "time": "on",
            "dimension": "of",
            "score": "n",
        },
    }
    before = everything(graph)
    with Swaygraph(attach=mapping, names={"ValueProfile": "Outlook", "PULLS": "TUGS"}) as theirs:
        pd.testing.assert_frame_equal(theirs.values_forecast(), expected)
        for name, given in asked.items():
            pd.testing.assert_frame_equal(theirs.query(name, **given), answers[name])
        assert len(theirs.privacy_export("u7")["values"]) == 5 * 5
        theirs.clean()
    assert everything(graph) == before


def test_on_glasgow_friends_do_no_harm(graph, data):
    graph.load(**{name: data / f"glasgow/{name}.csv.gz" for name in ("scores", "interactions")})
    errors = graph.values_evaluate(["bounded-confidence"]).set_index("model")["mse"]
    assert errors["bounded-confidence"] <= errors["shrinkage"] < 0.0812 < errors["no-change"]
    graph.values_forecast()
    assert set(graph.query("values-drift")["dimension"]) == {"alcohol", "cannabis", "tobacco"}


# These stand here because a file runs in one process, which imports the libraries only once.
@pytest.mark.slow
def test_the_default_encoder_reads_values_in_several_languages():
    texts = {
        "conservation": ["We must keep our traditions.", "Wir müssen unsere Traditionen bewahren."],
        "hedonism": ["Life is for fun and pleasure.", "La vie est faite pour le plaisir."],
        "openness_to_change": ["Everyone is free to choose.", "Ognuno è libero di scegliere."],
        "self_enhancement": ["Hard work brings wealth.", "El trabajo duro trae riqueza."],
        "self_transcendence": ["We must help the poor.", "We moeten de armen helpen."],
    }
    scorer = TextScorer(ValuesOptions().encoder)
    for language in zip(*texts.values(), strict=True):
        scores = scorer.score(language).set_axis(list(texts))
        assert scores.idxmax().tolist() == list(texts)


@pytest.mark.slow
def test_an_encoder_comes_from_a_folder_if_it_is_the_right_one(tmp_path):
    name, said = ENGLISH["encoder"], SAID["ann"]
    by_name = TextScorer(name)
    by_name._encoder.save(str(tmp_path / "copy"), create_model_card=False)
    from_folder = TextScorer(name, tmp_path / "copy")
    assert from_folder.name == by_name.name
    pd.testing.assert_frame_equal(from_folder.score(said), by_name.score(said))
    with pytest.raises(InputError, match="not the encoder that the head was fitted on"):
        TextScorer(ValuesOptions().encoder, tmp_path / "copy").score(said)
    for folder in (tmp_path, tmp_path / "missing"):
        with pytest.raises(InputError, match="cannot be loaded"):
            TextScorer(name, folder).score(said)
