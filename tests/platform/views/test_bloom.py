import json
import re

import pytest
from neo4j.graph import Node, Relationship

from swaygraph.store.read import queries
from swaygraph.store.read.queries import ask_cypher, catalogue
from tests.helpers import execute


def drawn(graph, cypher, **parameters):
    """The nodes' and the relationships' ids. Bloom draws nothing else, and needs both ends."""
    with graph.connection.session() as session:
        rows = session.execute_read(lambda tx: tx.run(cypher, parameters).values())
    parts = {part for row in rows for part in row if part is not None}
    nodes = {part for part in parts if isinstance(part, Node)}
    assert all(isinstance(p, Relationship) and {*p.nodes} <= nodes for p in parts - nodes)

    def id_of(node):
        return next(
            node[key]
            for label in ("User", "Item", "Community")
            if (key := graph.connection.schema.name(f"{label}.id")) in node
        )

    return set(map(id_of, nodes)), {tuple(map(id_of, part.nodes)) for part in parts - nodes}


def test_every_phrase_and_action_draws_what_its_query_lists(published, town, tmp_path):
    ask, schema = published.query, published.connection.schema
    perspective = json.loads(published.bloom(tmp_path / "bloom.json").read_text())
    user, other = town.users["user"].iloc[[0, -1]]
    item = ask("forecasts", user=user).at[0, "item"]
    n = int(ask("communities").at[0, "community"])

    def edges(rows, source="source", target="target"):
        pairs = set(zip(rows[source], rows[target], strict=True))
        return {end for pair in pairs for end in pair}, pairs

    members = set(ask("community", n=n)["user"])
    inside = town.truth[town.truth[["source", "target"]].isin(members).all(axis="columns")]
    expected = {
        "who influences $user": edges(ask("influencers", user=user).assign(target=user), "user"),
        "who is influenced by $user": edges(
            ask("influenced", user=user).assign(a=user), "a", "user"
        ),
        "who goes together with $user": edges(
            ask("companions", user=user).assign(target=user), "user"
        ),
        "forecasts for $user": edges(ask("forecasts", user=user).assign(a=user), "a", "item"),
        "audience for $item": edges(ask("audience", item=item).assign(target=item), "user"),
        "path from $a to $b": edges(ask("shortest-path", a=user, b=other)),
        "community $n": (members, edges(inside)[1]),
        "largest communities": edges(ask("communities"), "leader", "community"),
        "bridges between communities": edges(ask("bridges")),
        "strongest ties": edges(ask("strongest-ties")),
        "upcoming events": (set(ask("upcoming")["item"]), set()),
        "valuable users": (set(ask("valuable-users")["user"]), set()),
        "top influencers": (set(ask("top-influencers")["user"]), set()),
    }
    values = {"$user": user, "$item": item, "$a": user, "$b": other, "$n": n}
    assert {phrase["text"] for phrase in perspective["templates"]} == expected.keys()
    for phrase in perspective["templates"]:
        names = [parameter["name"] for parameter in phrase["params"]]
        assert names == re.findall(r"\$\w+", phrase["text"])
        found = drawn(published, phrase["cypher"], **{name[1:]: values[name] for name in names})
        assert found[0]
        assert found == expected[phrase["text"]]

    phrases = {phrase["name"]: phrase["text"] for phrase in perspective["templates"]}
    for name, summary, parameters in catalogue().values():
        given = {p.name: values[f"${p.name}"] for p in parameters if not p.default}
        columns, rows = ask_cypher(published.connection, published.query_text(name, **given), {})
        listed = queries.ask(published.connection, name, given)
        assert [row[: len(listed.columns)] for row in rows] == listed.rows
        assert (columns[-1] == "drawing") == (summary in phrases or name == "path")

    def selection(label, *ids):
        text = f"MATCH (n:{label}) WHERE n.id IN $ids RETURN elementId(n)"
        return [element for (element,) in execute(published, schema.rewrite(text), ids=ids)]

    actions = {
        "Who influences them": ("User", user, "who influences $user"),
        "Whom they influence": ("User", user, "who is influenced by $user"),
        "Who goes together with them": ("User", user, "who goes together with $user"),
        "What they may do next": ("User", user, "forecasts for $user"),
        "Who is likely to do this": ("Item", item, "audience for $item"),
        "Its most influential members": ("Community", n, "community $n"),
    }
    category = {c["name"]: c["id"] for c in perspective["categories"]}
    assert {action["name"] for action in perspective["sceneActions"]} == actions.keys()
    for action in perspective["sceneActions"]:
        label, subject, phrase = actions[action["name"]]
        assert action["categories"] == [category[schema.name(label)]]
        nodes, ties = drawn(published, action["cypher"], nodes=selection(label, subject))
        assert (nodes, ties) == (expected[phrase][0] | {subject}, expected[phrase][1])
        if label == "User":
            assert drawn(published, action["cypher"], nodes=selection(label, user, other))[1] > ties

    size, *colours = perspective["categories"][0]["styleRules"]
    assert size["basedOn"] == f"{schema.name('User.influence')}_number"
    assert float(size["maxSizeValue"]) == ask("top-influencers").at[0, "influence"]
    coloured = [(rule["conditionValue"] + rule["rangeValue"]) / 2 for rule in colours]
    assert coloured == ask("communities", limit=24)["community"].tolist()
    assert len({rule["color"] for rule in colours}) == len(colours)
    (turnout,) = perspective["categories"][1]["styleRules"]
    assert float(turnout["maxSizeValue"]) == ask("upcoming")["expected"].max()
    (weight,) = perspective["relationshipTypes"][0]["styleRules"]
    assert float(weight["maxSizeValue"]) == town.truth["probability"].max()

    indexes = (
        "SHOW INDEXES WHERE state = 'ONLINE' AND properties = [$key] AND $label IN labelsOrTypes"
    )
    found = published.cypher(indexes, label=schema.name("User"), key=schema.name("User.name"))
    assert sorted(found["type"]) == ["FULLTEXT", "RANGE"]


def shape(value, path=""):
    """Every path through a JSON value, with the type found there."""
    if isinstance(value, list):
        return {found for inner in value for found in shape(inner, f"{path}[]")} | {(path, "list")}
    if isinstance(value, dict):
        named_by_data = path in (".labels", ".metadata.stats.relationshipTypes")
        return {
            found
            for key, inner in value.items()
            for found in shape(inner, f"{path}.{'*' if named_by_data else key}")
        }
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


@pytest.mark.parametrize("published", ["loaded"], indirect=True)
def test_the_file_has_the_shape_of_a_real_export(published, data, command, tmp_path):
    export = data.parent / "bloom/real-export-2.7.0.json"
    if not export.exists():
        pytest.skip(f"needs an export from Bloom 2.7 at {export}")
    command("bloom")
    ours = shape(json.loads((tmp_path / "swaygraph-bloom.json").read_text()))
    theirs = shape(json.loads(export.read_text()))
    # That export has no scene action, hidden type, rule on a relationship or suggested value.
    unseen = r"\.sceneActions|\.hiddenRel|\.relationshipTypes\[\]\.styleRules|.*suggestion[LP]"
    assert {path for path, _ in ours - theirs if not re.match(unseen, path)} == set()
    lacking = {path for path, _ in theirs} - {path for path, _ in ours}
    optional = r".*\.(styleRules\[\]\.\w+|isMetadataPropIndex|stats\..*)"
    assert {path for path in lacking if not re.match(optional, path)} == set()
