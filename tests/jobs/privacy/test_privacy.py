import gzip
import json

import numpy as np
import pandas as pd
import pytest

from swaygraph.campaigns.arms import Campaigns, Design
from swaygraph.errors import InputError, RefusedError
from swaygraph.runs import gate
from swaygraph.utils.arrays import keys_of
from swaygraph.workspace import erasure
from swaygraph_jobs import Swaygraph
from swaygraph_jobs.nightly import inbox
from tests.attaching import attached, everything
from tests.helpers import answers, empty, execute, run_statuses, table

WEN = "wen-gill"
DESIGN = Design("spring", "river-gallery", 0.1, None, 0)


def without(tables, user):
    return {name: rows[~rows.isin([user]).any(axis="columns")] for name, rows in tables.items()}


def decoded(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_csv().encode()
    if path.suffix == ".npz":
        return b"".join(array.tobytes() for array in np.load(path).values())
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def traces(graph, user, text=None):
    """Where the id, some text of it, or the key that models know it by, is found."""
    text = text or user
    signs = text.encode(), keys_of([user]).tobytes()
    files = [path for path in graph.settings.home.rglob("*") if path.is_file()]
    files = [path for path in files if graph.server.folder not in path.parents]
    in_files = {path for path in files if any(sign in decoded(path) for sign in signs)}
    return in_files | {row for row in everything(graph) if text in row}


@pytest.fixture
def personal(town):
    return town.tables | {
        "posts": table(f"user,time,text\n{WEN},2025-01-01,My secret\nivo-abe,2025-01-01,Ivo's"),
        "scores": table(f"user,time,dimension,score\n{WEN},2025-01-01,calm,0.5"),
        "interactions": table(
            f"user,other,time\n{WEN},ivo-abe,2025-01-01\nivo-abe,{WEN},2025-02-02"
        ),
    }


def test_opting_out_equals_never_having_been_there(graph, town, command):
    art = town.items.loc[town.items["category"] == "art", "item"]
    graph.load(**town.tables)
    graph.refresh("friend-count", force=True)
    assert WEN in command("privacy", "opt-out", WEN, "--category", " ART").stdout

    def named():
        rows = execute(graph, "MATCH (a)-[:INFLUENCES|LIKELY_TO|MEMBER_OF]-(b) RETURN a.id")
        return {name for (name,) in rows} & {WEN, *art}

    assert not named()
    graph.exclude(WEN)
    with pytest.raises(InputError, match="has opted out"):
        graph.include(WEN)
    graph.refresh("ic-em", force=True)
    found = answers(graph)
    graph.rollback()
    assert not named()
    assert graph.privacy_opt_in(WEN, "art").empty
    graph.include(WEN)
    graph.refresh("friend-count", force=True)
    assert named() > {WEN}

    empty(graph)
    tables = without(town.tables, WEN)
    graph.load(
        **tables | {n: tables[n][~tables[n]["item"].isin(art)] for n in ("items", "actions")}
    )
    graph.refresh("ic-em", force=True)
    assert answers(graph) == found


def test_an_opt_in_leaves_what_the_operator_chose(graph):
    graph.exclude(["before", "allowed"], "QA")
    graph.include("allowed")
    users = ["after", "allowed", "before", "plain"]
    graph.privacy_opt_out(users)
    graph.exclude("after", "spam")
    assert graph.privacy_opt_out(users)["user"].tolist() == users
    assert graph.privacy_opt_in(users).empty
    assert graph.exclusions()[["user", "state", "reason"]].to_numpy().tolist() == [
        ["after", "excluded", "spam"],
        ["allowed", "allowed", "by hand"],
        ["before", "excluded", "QA"],
    ]


def test_an_export_has_their_own_data_and_nothing_that_friends_did(graph, town, personal, command):
    graph.load(**personal)
    graph.refresh("friend-count", force=True)
    text = command("privacy", "export", WEN).stdout
    held = json.loads(text)
    own = town.actions[town.actions["user"] == WEN]
    assert [(row["item"], pd.Timestamp(row["time"])) for row in held["actions"]] == list(
        zip(own["item"], own["time"], strict=True)
    )
    assert held["profile"][0]["name"] == "Wen Gill"
    assert [post["text"] for post in held["posts"]] == ["My secret"]
    assert [row["time"][:10] for row in held["interactions"]] == ["2025-01-01"]
    assert {row["friend"] for row in held["friends"]} == set(
        graph.query("influencers", user=WEN, limit=999)["user"]
    )
    assert held["estimates"][0]["forecasts_withheld"] >= 10
    assert not [item for item in {*town.items["item"]} - {*own["item"]} if f'"{item}"' in text]
    assert "no user 'nobody'" in command("privacy", "export", "nobody", status=2).stderr


def test_erasure_leaves_no_trace_even_after_a_reload(graph, personal, command, monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)
    watched = graph.settings.inbox_folder
    watched.mkdir(parents=True)

    def drop_off_and_load():
        personal["actions"].to_csv(watched / "actions.csv.gz", index=False)
        inbox.Inbox(watched).drain(lambda name, path: graph.load(**{name: path}))

    graph.load(**personal)
    (watched / "friends.csv").write_text(f"who,knows\n{WEN},ivo-abe\n")
    drop_off_and_load()
    graph.refresh("popularity", {"of": "users"}, force=True)
    graph.refresh("ic-em", horizon="20d", force=True)
    as_of = graph.published_run().as_of
    Campaigns(graph.folder).save(DESIGN, DESIGN.draw(pd.Index(personal["users"]["user"])), 2, 0, 0)
    assert graph.privacy_export(WEN)["campaigns"]["campaign"].tolist() == ["spring"]
    graph.exclude(WEN)
    kinds = {getattr(found, "suffix", "graph") for found in traces(graph, WEN)}
    assert kinds >= {"graph", ".parquet", ".npz", ".gz", ".csv"}

    report = command("privacy", "erase", WEN).stdout
    assert "store files" in report
    assert not traces(graph, WEN)
    assert not [row for row in everything(graph) if "My secret" in row or "Wen Gill" in row]
    assert len(graph.campaign_arms("spring")) == len(personal["users"]) - 1
    assert run_statuses(graph) == {1: "superseded", 2: "superseded", 3: "published"}
    run, erased = graph.published_run(), answers(graph)
    assert (run.model, run.as_of, run.horizon) == ("ic-em", as_of, 20 * 86_400_000)
    assert graph.rollback().at[0, "run"] == 2
    assert answers(graph)["influences"]
    graph.privacy_opt_out(WEN)
    with pytest.raises(InputError, match="was erased"):
        graph.privacy_opt_in(WEN)

    graph.load(**personal)
    drop_off_and_load()
    assert not traces(graph, WEN)

    empty(graph)
    graph.load(**without(personal, WEN))
    graph.refresh("ic-em", horizon="20d", force=True)
    assert answers(graph) == erased


@pytest.mark.parametrize("forced", [False, True])
def test_an_erasure_publishes_no_input_that_the_gate_refuses(graph, town, forced, monkeypatch):
    graph.load(**town.tables)
    graph.refresh("friend-count")
    with monkeypatch.context() as patch:
        patch.setattr(gate, "objections", lambda *_: ["The model is poor."] * forced)
        graph.refresh("friend-count", force=forced)
    good = [edge for edge in answers(graph)["influences"] if WEN not in edge]
    graph.load(friends=town.friends[:20], replace=True, force=True)
    report = graph.privacy_erase(WEN).set_index("outcome")["what"]
    assert "collapsed" in report["not refitted"]
    assert answers(graph)["influences"] == good
    assert execute(graph, "MATCH (c:Community) RETURN c.size = COUNT { (c)<--() }") == {(True,)}
    assert not traces(graph, WEN)
    assert len(graph.predict(town.actions[["user", "item"]][:3])) == 3
    graph.rollback()
    assert answers(graph)["influences"] == good
    with pytest.raises(RefusedError, match="collapsed"):
        graph.refresh("friend-count")


def test_a_large_erasure_is_no_collapse_but_hides_none(graph, town):
    graph.load(**town.tables)
    graph.refresh("friend-count")
    assert "not refitted" not in set(graph.privacy_erase(town.users["user"][:100])["outcome"])
    assert run_statuses(graph) == {1: "superseded", 2: "published"}
    refitted = graph.published_run().inputs
    graph.rollback()
    assert graph.published_run().inputs == pytest.approx(refitted)
    graph.refresh("friend-count")
    graph.load(friends=town.friends[-3:], replace=True, force=True)
    with pytest.raises(RefusedError, match="collapsed"):
        graph.refresh("friend-count")


@pytest.mark.parametrize("request_", ["opt-out", "exclusion", "category"])
def test_a_large_opt_out_is_no_collapse_but_hides_none(graph, town, request_):
    items = town.items.assign(category=["clinic" if n % 4 else "gig" for n in town.items.index])
    graph.load(**town.tables | {"items": items})
    graph.refresh("friend-count")
    before = graph.published_run().inputs["actions"]
    if request_ == "category":
        graph.privacy_opt_out(categories="clinic")
    else:
        (graph.exclude if request_ == "exclusion" else graph.privacy_opt_out)(
            town.users["user"][:100]
        )
    graph.load(friends=town.friends[-3:], replace=True, force=True)
    with pytest.raises(RefusedError, match=r"collapsed: \d+ ties"):
        graph.refresh("friend-count")
    graph.load(friends=town.friends)
    graph.refresh("friend-count")
    assert graph.published_run().inputs["actions"] < before / 2


def test_a_refit_hides_neither_a_refusal_nor_the_age_of_the_answers(graph, town):
    graph.load(**town.tables)
    graph.refresh("friend-count")
    started_at = graph.published_run().started_at
    with pytest.raises(RefusedError, match="stale"):
        graph.refresh("friend-count", as_of="now")
    graph.privacy_erase(WEN)
    assert (graph.published_run().id, graph.published_run().started_at) == (3, started_at)
    (problem,) = graph.status().problems
    assert "Run 2 was refused" in problem


def test_a_forced_run_is_refitted_while_its_input_is_unchanged(graph, town, monkeypatch):
    monkeypatch.setattr(gate, "objections", lambda *_: ["The model is poor."])
    graph.load(**town.tables)
    graph.refresh("friend-count", force=True)
    graph.privacy_erase(WEN)
    assert graph.published_run().id == 2


def test_files_of_skipped_rows_are_deleted_unless_changed(graph, tmp_path):
    rows = table(f"user,item,time\nann,gig,2024-01-01\n{WEN},gig,soon\nbob,gig,later")
    ours, edited, later = (tmp_path / f"{name}.csv" for name in ("ours", "edited", "later"))
    for path in (ours, edited):
        graph.load(actions=rows, skip_invalid=True, rejected=path)
    edited.write_text(edited.read_text().replace("later", "2024-02-02"))
    report = graph.privacy_erase(WEN).set_index("what")["outcome"]
    assert not ours.exists()
    assert report[str(edited)] == "not reached"
    assert graph.load(actions=rows, skip_invalid=True, rejected=later).at[0, "erased"] == 1
    assert pd.read_csv(later)["user"].tolist() == ["bob"]


def test_a_home_without_the_key_cannot_bring_them_back(graph, town, tmp_path):
    graph.load(friends=town.friends)
    graph.privacy_erase([WEN, "not-here-yet"])
    key = (graph.folder / "erasure.key").read_text()
    assert not [row for row in everything(graph) if key in row]
    friends = table(f"user,friend\n{WEN},ivo-abe\nnot-here-yet,ivo-abe\nnew,ivo-abe")
    for given in (None, "x" * 64):
        with (
            Swaygraph(tmp_path / "other", erasure_key=given) as other,
            pytest.raises(InputError, match="SWAYGRAPH_ERASURE_KEY"),
        ):
            other.load(friends=friends)
    with Swaygraph(tmp_path / "other", erasure_key=key) as other:
        other.load(friends=friends)
    asked = "MATCH (u:User) WHERE u.id IN $ids RETURN u.id"
    assert execute(graph, asked, ids=friends["user"].tolist()) == {("new",)}


def test_the_next_writer_finishes_an_interrupted_erasure(graph, town, monkeypatch):
    graph.load(**town.tables)
    graph.refresh("friend-count", force=True)
    with monkeypatch.context() as patch:
        patch.setattr(erasure, "withdraw", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            graph.privacy_erase(WEN)
    assert traces(graph, WEN)
    assert "An erasure was interrupted" in " ".join(graph.status().problems)
    graph.refresh("friend-count", force=True)
    assert not traces(graph, WEN)
    assert "erasure" not in " ".join(graph.status().problems)


@pytest.mark.long
def test_on_an_attached_graph_only_our_output_goes(graph, town):
    with attached(graph, town.tables) as theirs:
        before = everything(graph)
        theirs.refresh("friend-count", force=True)
        assert len(theirs.privacy_export(WEN)["actions"]) == (town.actions["user"] == WEN).sum()
        report = theirs.privacy_erase(WEN)
        assert "in your graph" in " ".join(report["what"])
        edges = theirs.export_influence()
        assert len(edges)
        assert not edges.isin([WEN]).any(axis=None)
        assert theirs.privacy_export(WEN)["estimates"].empty
        assert all(isinstance(found, str) for found in traces(theirs, WEN))
        assert WEN not in set(theirs.privacy_audit()["user"])

        with pytest.raises(InputError, match="was erased"):
            theirs.privacy_opt_in(WEN)
        theirs.exclude(WEN)
        theirs.privacy_opt_out(WEN)
        assert theirs.exclusions()["state"].tolist() == ["erased"]

        theirs.clean()
        assert theirs.privacy_opt_out()["user"].tolist() == [WEN]
        theirs.clean(forget_opt_outs=True)
        assert everything(graph) == before


def test_a_run_whose_model_was_erased_says_so(graph, town):
    graph.load(**town.tables)
    graph.refresh("ic-em", force=True)
    graph.privacy_erase(WEN)
    graph.rollback()
    with pytest.raises(InputError, match="Run 1 has no model"):
        graph.predict(town.actions[["user", "item"]][:3])
