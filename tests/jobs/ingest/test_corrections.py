import json
import random

import pandas as pd
import pytest

from swaygraph.errors import InputError
from swaygraph.schema.interpretation import ActionKinds
from swaygraph.schema.tables import TABLES
from swaygraph.store.ingest import diff, remove
from swaygraph.workspace import staging
from swaygraph_loaders.frames import snapshot_of
from tests.helpers import assert_same_history, contents, empty, execute, table

DAYS = ["2024-01-01", "2024-01-02"]
PEOPLE = ["007", "7", "NA", "é"]
CHOICES = {
    **dict.fromkeys(["user", "friend", "follower", "followee", "other"], PEOPLE),
    "item": ["x", "y", "7"],
    "time": DAYS,
    "since": ["", DAYS[0]],
    "until": ["", DAYS[1]],
    "status": ["yes", "no"],
    "name": ["", "Al", "Bo"],
    "kind": ["", "venue"],
    "amount": ["", "-0.5", "2.0"],
    "capacity": ["", "1"],
    "tags": ["", "a", "a|b"],
    "text": ["Hi", "Bye"],
    "dimension": ["d", "e"],
    "score": ["0.5", "1.0"],
}
DAY = "left(toString({}), 10)".format
STORED = {
    "users": "(u:User) RETURN u.id, u.name",
    "items": """(i:Item) RETURN i.id, i.name, i.kind,
        i.tags[0] + coalesce('|' + i.tags[1], ''), toString(i.capacity)""",
    "friends": f"(a)-[t:FRIEND]->(b) RETURN a.id, b.id, {DAY('t.since')}, {DAY('t.until')}",
    "follows": f"(a)-[t:FOLLOWS]->(b) RETURN a.id, b.id, {DAY('t.since')}, {DAY('t.until')}",
    "actions": f"""(a)-[t:ACTED_ON|DECLINED]->(b)
        RETURN a.id, b.id, {DAY("t.at")}, CASE WHEN t:DECLINED THEN 'no' ELSE 'yes' END,
            t.kind, toString(t.amount)""",
    "interactions": f"(a)-[t:INTERACTED]->(b) RETURN a.id, b.id, {DAY('t.at')}, t.kind, t.item",
    "posts": f"(p:Post) OPTIONAL MATCH (a)-[:WROTE]->(p) RETURN a.id, {DAY('p.at')}, p.text",
    "scores": f"""(s:Score) OPTIONAL MATCH (a)-[:SCORED]->(s)
        RETURN a.id, {DAY("s.at")}, s.dimension, toString(s.value)""",
}


def columns_of(name):
    return [column for column in TABLES[name].columns if column in CHOICES]


class Ledger:
    """What the files have said so far, worked out slowly with dictionaries."""

    def __init__(self):
        self.rows = {name: {} for name in TABLES}

    def apply(self, files, mode):
        said = {name: list(self._tidied(name, rows)) for name, rows in files.items()}
        before = {name: dict(rows) for name, rows in self.rows.items()}
        if mode == "replace":
            self.rows |= {name: {} for name in files}
        for name, rows in said.items():
            for row in rows:
                self._take(name, row) if mode == "remove" else self._put(name, row)
        for name, spec in TABLES.items():
            for key, row in list(self.rows[name].items()):
                if any((row[c],) not in self.rows[role] for role, c in self._ends(spec)):
                    del self.rows[name][key]
        return {name: len(self.rows[name].keys() - before[name].keys()) for name in files}

    def _tidied(self, name, rows):
        for row in rows.to_dict("records"):
            if len({row[column] for column in TABLES[name].users}) == len(TABLES[name].users):
                if name == "friends":
                    row["user"], row["friend"] = sorted([row["user"], row["friend"]])
                yield row

    def _ends(self, spec):
        return [("users", c) for c in spec.users] + [("items", c) for c in spec.items]

    def _put(self, name, row):
        blank = dict.fromkeys(columns_of(name), "") | (
            {"status": "yes"} if name == "actions" else {}
        )
        key = tuple(row.get(column, "") for column in TABLES[name].key)
        self.rows[name][key] = self.rows[name].get(key, blank) | row
        if name not in ("users", "items"):
            for role, column in self._ends(TABLES[name]):
                self._put(role, {role[:-1]: row[column]})

    def _take(self, name, row):
        key = [column for column in TABLES[name].key if column in row]
        self.rows[name] = {
            k: kept for k, kept in self.rows[name].items() if any(kept[c] != row[c] for c in key)
        }


def random_file(rng, name, most):
    lacking = {c for c in TABLES[name].optional if c != "time" and rng.random() < 0.3}
    columns = [column for column in columns_of(name) if column not in lacking]
    rows = [[rng.choice(CHOICES[c]) for c in columns] for _ in range(rng.randint(0, most))]
    return pd.DataFrame(rows, columns=columns, dtype="str")


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.long)])
def test_after_any_loads_and_corrections_the_graph_is_what_the_files_said(graph, seed, monkeypatch):
    monkeypatch.setattr(diff, "USERS_PER_PAGE", 3)
    rng, ledger = random.Random(seed), Ledger()
    settings = {"actions": {"counts": [""], "signals": ["venue"]}}
    monkeypatch.setattr(graph.settings, "actions", ActionKinds(**settings["actions"]))
    graph.close()
    for _ in range(16):
        mode = rng.choice(["add", "add", "remove", "replace"])
        names = rng.sample(list(TABLES), rng.randint(1, 5 if mode == "add" else 3))
        files = {name: random_file(rng, name, 2 if mode == "remove" else 12) for name in names}
        flags = {"remove": mode == "remove", "replace": mode == "replace", "force": True}
        foreseen = graph.load(**files, **flags, dry_run=True)
        summary = graph.load(**files, **flags)
        assert summary.equals(foreseen[summary.columns])
        assert summary.set_index("table")["new"].to_dict() == ledger.apply(files, mode)
        for name, query in STORED.items():
            found = graph.connection.driver.execute_query(f"MATCH {query}").records
            expected = [[row[c] for c in columns_of(name)] for row in ledger.rows[name].values()]
            assert sorted([cell or "" for cell in row] for row in found) == sorted(expected), name
        said = {
            name: pd.DataFrame(list(rows.values()), columns=columns_of(name))
            for name, rows in ledger.rows.items()
        }
        assert_same_history(
            graph.snapshot("2024-02-01").history(),
            snapshot_of(as_of="2024-02-01", settings=settings, **said).history(),
        )


def test_a_dry_run_counts_changes_and_makes_none(graph):
    assert graph.load(users=table("user\na"), dry_run=True).at[0, "new"] == 1
    assert execute(graph, "MATCH (n) RETURN count(n)") == {(0,)}
    header = "item,tags,latitude,longitude,starts_at\n"
    same = "w,a|b,1.5,2,2024-01-01\n"
    graph.load(
        items=table(header + same + "x,,,,\ny,,,,"),
        users=table("user,contactable\na,no\nb,"),
        actions=table("user,item,status\na,y,no\nb,y,yes\nb,w,yes"),
    )
    before = contents(graph)
    summary = graph.load(
        items=table(header + same + "x,,0,0,\nz,,,,"),
        users=table("user,contactable\na,no\nb,no"),
        replace=True,
        dry_run=True,
    )
    counts = summary[["table", "new", "updated", "removed", "edges_removed"]].to_numpy().tolist()
    assert counts == [["users", 0, 1, 0, 0], ["items", 1, 1, 1, 2]]
    assert contents(graph) == before


def test_a_large_or_doubtful_replacement_needs_force(graph, town, tmp_path):
    graph.load(**town.tables)
    before = contents(graph)
    with pytest.raises(InputError, match=r"(?s)removes .* stored.*--force"):
        graph.load(actions=town.actions[:3000], replace=True)
    busiest = town.actions["item"].value_counts().index[: len(town.items) // 11]
    with pytest.raises(InputError, match="relationships with them"):
        graph.load(items=town.items[~town.items["item"].isin(busiest)], replace=True)
    spoilt = town.actions.assign(item=town.actions["item"].mask(town.actions.index == 0))
    with pytest.raises(InputError, match="were invalid"):
        graph.load(actions=spoilt, replace=True, skip_invalid=True, rejected=tmp_path / "r.csv")
    assert contents(graph) == before
    assert graph.load(actions=town.actions[20:], replace=True).at[0, "removed"] == 20
    graph.load(actions=town.actions[:0], replace=True, force=True)
    assert execute(graph, "MATCH ()-[a:ACTED_ON]->() RETURN count(a)") == {(0,)}


def test_replacing_users_without_the_column_makes_nobody_contactable(graph):
    graph.load(users=table("user,name,contactable\na,Al,no"))
    graph.load(users=table("user\na"), replace=True)
    assert execute(graph, "MATCH (u:User) RETURN u.name, u.contactable") == {(None, False)}


def test_missing_from_a_replacing_file_makes_nobody_contactable(graph):
    graph.load(users=table("user,contactable\na,no\nb,no\nc,"))
    ties = table("user,friend\na,b\na,c")
    graph.load(users=table("user,contactable\nb,yes"), friends=ties, replace=True)
    found = execute(graph, "MATCH (u:User) RETURN u.id, u.contactable")
    assert found == {("a", False), ("b", True), ("c", None)}


def test_a_removal_with_no_times_takes_every_action_of_the_pair(graph):
    graph.load(actions=table("user,item,time\na,x,2024-01-01\na,x,2024-01-02\na,y,2024-01-01"))
    assert graph.load(actions=table("user,item\na,x\nb,x"), remove=True).at[0, "removed"] == 2
    assert execute(graph, "MATCH (u:User)--(i) RETURN u.id, i.id") == {("a", "y")}


def test_a_removed_user_or_item_takes_everything_about_them(graph, town, monkeypatch):
    user, item = (town.actions[column].mode()[0] for column in ("user", "item"))
    posts = pd.DataFrame({"user": user, "time": "2024-01-01", "text": list("abcdefg")})
    graph.load(**town.tables, posts=posts)
    graph.refresh("friend-count")
    execute(graph, "MATCH (u:User {id: $u}) CREATE (u)-[:HAS_VALUES]->(:ValueProfile)", u=user)
    edges = "MATCH (a)-[r]->(b) WHERE NOT (a.id IN $gone OR b.id IN $gone) RETURN id(r)"
    others = execute(graph, edges, gone=[user, item])
    monkeypatch.setattr("swaygraph.store.lease._DELETIONS", 5)
    graph.load(users=table(f"user\n{user}"), items=table(f"item\n{item}"), remove=True)
    assert execute(graph, "MATCH ()-[r]->() RETURN id(r)") == others
    left = "MATCH (n) WHERE n:Post OR n:ValueProfile OR n.id IN $gone RETURN n"
    assert execute(graph, left, gone=[user, item]) == set()
    assert graph.predict(town.actions[["user", "item"]][:50])["probability"].between(0, 1).all()


def test_an_interrupted_replacement_is_finished_and_marked_as_newer(graph, town, monkeypatch):
    def interrupted(function, **flags):
        with monkeypatch.context() as patch:
            patch.setattr(*function, lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                graph.load(**flags)
        return graph.staging.pending()[0] / "load.json"

    graph.load(actions=town.actions[100:], friends=town.friends[5:])
    expected = contents(graph)
    for function in [(remove, "_remove_batch"), (staging, "write_tables")]:
        empty(graph)
        manifest = interrupted((staging, "write_tables"), actions=town.actions[:-100])
        fields = json.loads(manifest.read_text())
        assert fields["format"] == 3
        del fields["removed"]  # as version 0.1.0 saved it
        manifest.write_text(json.dumps(fields | {"format": 1}))
        tables = {"actions": town.actions[100:], "friends": town.friends[5:]}
        with graph.writing():
            pass
        manifest = interrupted(function, **tables, replace=True)
        assert json.loads(manifest.read_text())["format"] == 3
        with graph.writing():
            execute(graph, "MATCH (n:User|Item) WHERE NOT (n)--() DELETE n")
            assert contents(graph) == expected


@pytest.mark.parametrize("replace", [False, True])
def test_only_a_yes_makes_someone_contactable_again(graph, replace):
    graph.load(users=table("user,contactable\na,no\nb,no\nc,yes"))
    later = table("user,contactable\na,\nb,yes\nc,")
    assert graph.load(users=later, replace=replace, dry_run=True).at[0, "updated"] == 2
    graph.load(users=later, replace=replace)
    found = execute(graph, "MATCH (u:User) RETURN u.id, u.contactable")
    assert found == {("a", False), ("b", True), ("c", None)}
