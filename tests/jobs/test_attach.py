import json

import numpy as np
import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.server import jars
from swaygraph.server.private import USERNAME
from swaygraph.store.publish import predictions
from swaygraph.times import ALWAYS, parse_time
from tests.attaching import MAPPING, NAMES, attached, everything, wipe
from tests.helpers import Inspectable, assert_same_history, execute, named

SMALL = {
    "users": {"label": "Person"},
    "items": {"label": "Meetup"},
    "actions": {"type": "RSVP", "time": "created"},
}


@pytest.fixture(scope="module")
def numbered(town):
    """The town with integer ids, and with some noes."""
    users = {name: 7 * at for at, name in enumerate(town.users["user"])}
    items = {name: 2**60 + at for at, name in enumerate(town.items["item"])}
    ids = {"user": users, "friend": users, "item": items}
    tables = {
        name: rows.assign(**{c: rows[c].map(ids[c]) for c in ids if c in rows})
        for name, rows in town.tables.items()
    }
    answers = np.random.default_rng(0).choice(["yes", "Yes ", "no"], len(town.actions))
    return tables | {
        "actions": tables["actions"].assign(status=answers),
        "users": tables["users"].assign(contactable=np.arange(len(users)) % 3 > 0),
    }


@pytest.fixture
def blank(graph):
    wipe(graph)
    yield graph
    wipe(graph)


def test_it_gives_what_files_give_and_clean_leaves_no_trace(graph, numbered, tmp_path, command):
    pairs = pd.merge(numbered["users"][["user"]][:9], numbered["items"][["item"]], how="cross")

    def results(workspace):
        workspace.refresh("ic-em", force=True)
        listed = workspace.query("forecasts", user=7), workspace.query("influencers", user="7")
        invited = workspace.audience(str(2**60))
        return workspace.export_influence(), workspace.predict(pairs), *listed, invited

    graph.load(**numbered)
    history, expected = graph.snapshot().history(), results(graph)
    with attached(graph, numbered, int) as theirs:
        execute(graph, "CREATE CONSTRAINT theirs FOR (m:Meetup) REQUIRE m.sku IS UNIQUE")
        before = everything(graph)
        assert_same_history(theirs.snapshot().history(), history)
        assert set(theirs.doctor()["result"]) == {"ok"}
        assert everything(graph) == before
        for found, wanted in zip(results(theirs), expected, strict=True):
            assert len(wanted)
            pd.testing.assert_frame_equal(found, wanted)
        assert theirs.query("influencers", user="007").empty
        with pytest.raises(InputError, match="attached"):
            theirs.load(friends=numbered["friends"])

        phrases = json.loads(theirs.bloom(tmp_path / "bloom.json").read_text())["templates"]
        (phrase,) = (found for found in phrases if found["text"] == "who influences $user")
        assert phrase["params"][0]["dataType"] == "Integer"
        assert len(execute(graph, phrase["cypher"], user=7)) == len(expected[3])
        plan = theirs.connection.driver.execute_query(f"EXPLAIN {phrase['cypher']}").summary.plan
        assert "IndexSeek" in plan["args"]["string-representation"]

        # With no swaygraph.toml at hand, the graph's own record of the mapping is used.
        assert json.loads(command("query", "influencers", "user=7", "--format", "json").stdout)
        runs = theirs.run_folder(1).parent
        assert runs.exists()
        assert "PART OF" in command("clean").stdout
        assert everything(graph) == before
        assert not runs.exists()
        assert theirs.clean()["count"].sum() == 0
        assert everything(graph) == before


def test_whole_floats_are_integer_ids(graph, numbered):
    def as_id(number):
        return float(10_000_000 + number % 2**60)

    def shown():
        return set(theirs.export_influence()["source"])

    opted, erased, earlier, typed = (str(10_000_007 + 7 * n) for n in range(4))
    with attached(graph, numbered | {"actions": numbered["actions"][::8]}, as_id) as theirs:
        theirs.refresh("friend-count")
        assert shown() > {opted, erased, earlier, typed}
        # As an earlier version wrote the id.
        entry = "{user: '1.0000021E7', state: 'opted-out', since: datetime()}"
        execute(graph, f"CREATE (:Exclusion {entry})")
        assert earlier not in theirs.snapshot().history().users.index
        theirs.privacy_opt_out([opted, "1.0000028E7"])
        assert not shown() & {opted, typed}
        theirs.privacy_erase(erased)
        assert theirs.published_run().id == 2
        assert not shown() & {opted, erased, earlier, typed}
        assert theirs.privacy_opt_in(earlier)["user"].tolist() == [opted, erased, typed]
        for unusable in (1.5, 2.0**60):
            execute(graph, "MATCH (m:Meetup) WITH m LIMIT 1 SET m.sku = $id", id=unusable)
            with pytest.raises(InputError, match="whole number"):
                theirs.refresh("friend-count")


def test_a_taken_name_is_refused_with_the_setting_that_frees_it(graph, town):
    with attached(graph, town.tables, names={}) as theirs:
        execute(graph, "CREATE (:Run {id: 1, km: 5}), (:Lease {flat: 'B'})")
        before = everything(graph)
        with pytest.raises(InputError) as refusal:
            theirs.refresh("friend-count")
        for advice in ('MEMBER_OF = "SWAY_', 'community = "sway_', 'Run = "Sway', 'Lease = "Sway'):
            assert advice in str(refusal.value)
        theirs.clean()
        assert everything(graph) == before

        names = NAMES | {"Run": "SwayRun", "Lease": "SwayLease"}
        with Inspectable(attach=MAPPING, names=names) as renamed:
            renamed.refresh("friend-count", force=True)
            with pytest.raises(InputError, match=r"names\.Lease = 'SwayLease'"):
                theirs.refresh("friend-count")

            begun = "MATCH (a)-[:FOLLOWS]->(b) CREATE (a)-[:INFLUENCES {theirs: true}]->(b)"
            execute(graph, begun)
            with pytest.raises(InputError, match="The name INFLUENCES is taken"):
                renamed.refresh("friend-count")
            renamed.clean()
        assert execute(graph, "MATCH ()-[r:INFLUENCES]->() DELETE r RETURN count(*)") == {(1,)}
        assert everything(graph) == before


@pytest.mark.long
def test_a_node_that_they_replace_during_a_publish_gets_nothing(graph, town, monkeypatch):
    leaver, write = town.users.at[0, "user"], predictions.write_part
    with attached(graph, town.tables) as theirs:

        def replace_first(*arguments):
            # Neo4j may give a deleted node's number to the next one. This is the same, but sure.
            change = "MATCH (p {`person id`: $id}) SET p.`person id` = 'newcomer'"
            execute(graph, change, id=leaver)
            return write(*arguments)

        monkeypatch.setattr(predictions, "write_part", replace_first)
        theirs.refresh("friend-count", force=True)
        edges = theirs.export_influence()
        assert len(edges)
        assert not edges[["source", "target"]].isin(["newcomer"]).any(axis=None)


def rsvps(graph, values, pattern="(p)-[:RSVP {created: value}]->(m)"):
    create = f"""CREATE (p:Person {{id: 1}}) WITH p UNWIND range(0, size({values}) - 1) AS at
        WITH p, at, {values}[at] AS value CREATE (m:Meetup {{id: at}}) CREATE {pattern}"""
    execute(graph, create)


def history_of(attach=None, **actions):
    mapping = SMALL | (attach or {}) | {"actions": SMALL["actions"] | actions}
    with Inspectable(attach=mapping) as theirs:
        return theirs.snapshot("2030-01-01").history()


def test_every_spelling_of_a_time_is_the_same_moment(blank):
    rsvps(
        blank,
        """[1714557600, 1714557600.0, 1714557600000, 1714557600000000, 1714557600000000000,
        '1714557600', '2024-05-01T10:00:00Z', '2024-05-01 11:00:00+01', '2024-05-01 05:00 -05:00',
        '2024-05-01T12:00', '2024-05-01 12:00:00.000', localdatetime('2024-05-01T12:00'),
        datetime('2024-05-01T19:00[Asia/Tokyo]'), date('2024-05-01'), '2024-05-01', '', null]""",
    )
    history = history_of({"timezone": "Europe/Rome"})
    times = {int(item): time for _, item, time in named(history, history.actions)}
    moment, midnight = parse_time("2024-05-01T10:00Z"), parse_time("2024-04-30T22:00Z")
    assert [times[at] for at in range(17)] == [moment] * 13 + [midnight] * 2 + [ALWAYS] * 2


def test_a_time_that_cannot_be_read_is_named(blank):
    rsvps(blank, "['03/04/2024', 20240532, [1, 2], 1714557600]")
    with pytest.raises(InputError, match=r'time = "created": 3 of 4 .*03/04/2024.*attach\.epoch'):
        history_of()
    execute(blank, "MATCH ()-[r]->() WHERE NOT r.created IS :: INTEGER DELETE r")
    assert sorted(history_of({"epoch": "milliseconds"}).actions.time) == [20240532, 1714557600]


def test_statuses_types_and_directions(blank):
    rsvps(blank, "['YES', 'no', 'waitlist', 'paid', null]", "(p)<-[:RSVP {response: value}]-(m)")
    execute(blank, "MATCH (p:Person), (m:Meetup {id: 4}) CREATE (p)<-[:LEFT {created: 1.8e9}]-(m)")
    with pytest.raises(InputError, match="Set reversed = true"):
        history_of()
    given = {"reversed": True, "status": "response"}
    with pytest.raises(InputError, match=r"2 of 5 .*'(waitlist|paid)'.*yes, no or ignore"):
        history_of(**given)
    history = history_of(**given, yes="Paid", ignore=["waitlist"], declined_type="LEFT")
    assert {item for _, item, _ in named(history, history.actions)} == {"0", "3"}
    assert {item for _, item, _ in named(history, history.declines)} == {"1", "4"}


def test_ids_and_spellings_that_cannot_work_are_named(blank, caplog):
    rsvps(blank, "[1714557600]")
    history_of({"friends": {"type": "KNOW"}}, time="create")
    assert "There is no KNOW between Person and Person" in caplog.text
    assert 'Nothing has the property in attach.actions.time = "create"' in caplog.text
    with pytest.raises(InputError, match="No Persons has the property"):
        history_of({"users": {"label": "Persons"}})
    execute(blank, "CREATE (:Person {id: '1'})")
    with pytest.raises(InputError, match=r"several users each \(the first is '1'\)"):
        history_of()


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('[attach.users]\nlabel = "P"\nage = "age"', "attach.users.age: no such setting"),
        ("[attach.users]\nlabel = 'a\\u0060'", "cannot be used as a name"),
        ('[attach.users]\nlabel = "Community"', 'Community = "SwayCommunity"'),
        ('[attach.users]\nlabel = "P"\n[attach.actions]\ntype = "R"', r"need \[attach.items\]"),
        ('[names]\nINFLUENCE = "X"', "has no INFLUENCE"),
        ('[names]\nINFLUENCES = "FRIEND"', "The name FRIEND is taken"),
    ],
)
def test_a_bad_mapping_is_refused(toml, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "swaygraph.toml").write_text(toml)
    with pytest.raises(InputError, match=cause):
        Inspectable()


def test_clean_keeps_loaded_data_and_opt_outs(blank, town):
    blank.load(**town.tables)
    blank.privacy_opt_out("wen-gill")

    def data():
        return [row for row in everything(blank) if "swaygraph" not in row.lower()]

    before = data()
    blank.refresh("friend-count", force=True)
    blank.clean()
    assert data() == before
    with Inspectable(names={"INFLUENCES": "SWAYS"}) as renamed:
        renamed.refresh("friend-count", force=True)
        sources = set(renamed.export_influence()["source"])
        assert execute(blank, "MATCH ()-[r:INFLUENCES]->() RETURN r") == set()
    assert sources == set(town.users["user"]) - {"wen-gill"}


def test_a_graph_of_format_1_opens_whole(blank, town):
    blank.load(**town.tables)
    blank.refresh("friend-count", force=True)
    expected = blank.export_influence()
    for (name,) in execute(blank, "SHOW CONSTRAINTS YIELD name"):
        execute(blank, "DROP CONSTRAINT $name", name=name)
    for label, key in (("User", "id"), ("Item", "id"), ("Lease", "name"), ("Run", "id")):
        execute(blank, f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.{key} IS UNIQUE")
    execute(blank, "MATCH (mark:Swaygraph) SET mark.format = 1 REMOVE mark.mapping")
    with Inspectable() as later:
        assert later.export_influence().equals(expected)
        later.refresh("popularity", force=True)
        later.rollback()
        assert later.export_influence().equals(expected)
    assert execute(blank, "MATCH (mark:Swaygraph) RETURN mark.format") == {(2,)}
    assert (["Erased"],) in [
        tuple(r) for r in blank.cypher("SHOW CONSTRAINTS YIELD labelsOrTypes").values
    ]


@pytest.mark.long
def test_a_server_without_gds_borrows_the_private_one(graph, town, own_server, monkeypatch):
    graph.load(**town.tables)
    expected = graph.snapshot().communities()
    locked = jars.locked_jars
    with monkeypatch.context() as patch:
        plain = [jar for jar in locked() if jar.group != jars.GDS_GROUP]
        patch.setattr(jars, "locked_jars", lambda browser: plain)
        uri = own_server.server.start().uri
    login = {"neo4j_username": USERNAME, "neo4j_password": own_server.server.password}
    with Inspectable(neo4j_uri=uri, **login) as outside:
        try:
            outside.load(**town.tables)
            assert outside.db_status().at[0, "gds"] is None
            assert set(outside.doctor()["result"]) == {"ok"}
            outside.refresh("friend-count", force=True)
            assert outside.snapshot().communities().equals(expected)
            assert len(outside.query("communities", limit=99)) == expected.nunique()
            with Inspectable(neo4j_uri="") as private:
                assert not private.has_graph()
                private.db_start()
                assert private.cypher("MATCH (n) RETURN n").empty
        finally:
            assert outside.db_stop()
