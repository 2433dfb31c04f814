"""py2neo object classes, for notebooks. py2neo is end-of-life, so nothing else may import this."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from py2neo import Graph
from py2neo.ogm import Model, Property, RelatedFrom, RelatedTo, Repository

from swaygraph.schema.mapping import RESULT_PROPERTIES
from swaygraph.schema.tables import TABLES
from swaygraph.store.connection import Connection
from swaygraph.store.read.queries import ask


class Influence(NamedTuple):
    source: Any
    target: Any
    probability: float
    low: float | None
    high: float | None
    delay: float | None
    exposures: int
    adoptions: int
    together: float | None


class Forecast(NamedTuple):
    user: Any
    item: Any
    probability: float
    until: Any


class Objects(NamedTuple):
    """A py2neo repository, and the classes to ask it for: `repository.get(User, "ada")`."""

    repository: Repository
    User: type
    Item: type
    Community: type


def object_classes(connection: Connection) -> Objects:
    """The classes are made for each graph, because they carry its names."""
    theirs = connection.schema.name

    def model(label: str, properties: Iterable[str], **more: Any) -> Any:
        fields = {name: Property(theirs(f"{label}.{name}")) for name in ("id", *properties)}
        keys = {"__primarylabel__": theirs(label), "__primarykey__": theirs(f"{label}.id")}
        return type(Model)(label, (Model,), fields | keys | more)

    def stored(kind: Any, relationship: str, related: str, outgoing: bool) -> property:
        def likeliest_first(node: Any) -> list[Any]:
            rows = []
            for near, (_, values), far in getattr(node, related).triples():
                ends = (near, far) if outgoing else (far, near)
                names = (theirs(f"{relationship}.{name}") for name in kind._fields[2:])
                rows.append(kind(*ends, *map(values.get, names)))
            if kind is Forecast:
                query, subject = ("forecasts", "user") if outgoing else ("audience", "item")
                standing = ask(connection, query, {subject: node.id, "limit": len(rows)}).rows
                ids = {row[0] for row in standing}
                rows = [row for row in rows if str((row.item if outgoing else row.user).id) in ids]
            return sorted(rows, key=lambda row: -row.probability)

        return property(likeliest_first)

    user = model(
        "User",
        [*TABLES["users"].properties().values(), *RESULT_PROPERTIES["User"]],
        influences_in=stored(Influence, "INFLUENCES", "influencers", outgoing=False),
        influences_out=stored(Influence, "INFLUENCES", "influenced", outgoing=True),
        forecasts=stored(Forecast, "LIKELY_TO", "likely_items", outgoing=True),
    )
    item = model(
        "Item",
        [*TABLES["items"].properties().values(), *RESULT_PROPERTIES["Item"]],
        audience=stored(Forecast, "LIKELY_TO", "likely_users", outgoing=False),
    )
    community = model("Community", ["size"])
    user.influencers = RelatedFrom(user, theirs("INFLUENCES"))
    user.influenced = RelatedTo(user, theirs("INFLUENCES"))
    user.acted_on = RelatedTo(item, theirs("ACTED_ON"))
    user.likely_items = RelatedTo(item, theirs("LIKELY_TO"))
    item.likely_users = RelatedFrom(user, theirs("LIKELY_TO"))
    community.members = RelatedFrom(user, theirs("MEMBER_OF"))

    uri, username, password, database = connection.address
    graph = Graph(uri, auth=(username, password), name=database)
    return Objects(Repository.wrap(graph), user, item, community)
