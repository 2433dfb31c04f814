import pytest

from swaygraph.store.connection import Connection
from swaygraph.store.schema import Schema
from tests.browsing import page  # noqa: F401
from tests.helpers import execute

OTHER_NAMES = {
    "User": "A `Person`",
    "User.id": "person id",
    "User.name": "called",
    "User.community": "cluster",
    "User.influence": "clout",
    "Item.id": "sku",
    "Community": "Cluster",
    "Community.size": "members",
    "INFLUENCES": "SWAYS",
    "INFLUENCES.probability": "p",
    "LIKELY_TO": "MAY",
    "MEMBER_OF": "PART_OF",
}


@pytest.fixture(params=[{}, OTHER_NAMES], ids=["our names", "other names"])
def published(request, graph, town, monkeypatch):
    """A refreshed town with its true influence on the ties. The indexes it gains are dropped."""
    indexes = "SHOW INDEXES YIELD name, owningConstraint WHERE owningConstraint IS NULL RETURN name"
    graph.load(users=town.users[:1])
    before = execute(graph, indexes)
    execute(graph, "MATCH (n) DELETE n")
    schema = Schema(request.param)
    with Connection(graph.connection.address, schema) as connection:
        graph.close()
        monkeypatch.setattr(graph, "_connection", connection)
        graph.load(**town.tables)
        graph.refresh("friend-count", force=True)
        plant = """UNWIND $rows AS row
            MATCH (:User {id: row[0]})-[tie:INFLUENCES]->(:User {id: row[1]})
            SET tie.probability = row[2]"""
        execute(graph, schema.rewrite(plant), rows=town.truth.to_numpy().tolist())
        yield graph
        for (name,) in execute(graph, indexes) - before:
            execute(graph, "DROP INDEX $name", name=name)
