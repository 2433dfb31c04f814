"""What swaygraph makes sure of before it writes to a graph."""

import time
from itertools import chain
from operator import itemgetter, methodcaller

import swaygraph_cypher
from swaygraph.errors import InputError, ServerError
from swaygraph.schema.attachment import INPUT_LABELS, INPUT_TYPES
from swaygraph.schema.mapping import LASTING_LABELS, OUR_PROPERTIES, RESULT_LABELS, RESULT_TYPES
from swaygraph.schema.tables import TABLES
from swaygraph.store.connection import FORMAT, Connection, Mark
from swaygraph.store.schema import QueryTemplate

SCHEMA_SECONDS = 3600


def claim(connection: Connection) -> None:
    require_free_names(connection)
    mark = connection.mark()
    if mark is None or mark.cleaned or mark.format < FORMAT:
        create_indexes(connection)


def require_free_names(connection: Connection) -> None:
    """Refuse to write under a name that is somebody else's."""
    mark = connection.mark()
    if not connection.schema.attached and (theirs := _foreign_input(connection, mark)):
        raise InputError(
            f"The database at {connection.address} has data that swaygraph did not load: "
            f"{', '.join(theirs)}. Nothing was written. Check NEO4J_URI. To use another "
            "application's graph, describe it under [attach] in swaygraph.toml."
        )
    fresh, owners = mark is None or mark.cleaned, connection.schema.mapping.properties()
    checks = {
        "has_label": [*(() if mark else LASTING_LABELS), *(RESULT_LABELS if fresh else ())],
        "has_type": RESULT_TYPES if fresh else (),
        "has_property": [name for name in owners if not (mark and name in mark.properties)],
        # Their application may have begun to use one of our types since.
        "has_foreign_edge": RESULT_TYPES if connection.schema.attached and not fresh else (),
    }
    taken = {
        connection.schema.mapping.taken(name): check
        for check, names in checks.items()
        for name in names
        if connection.rows(QueryTemplate(f"footprint/{check}", owners.get(name, name), name))
    }
    if taken:
        advice = " Run `swaygraph clean` before you rename it."
        advice *= "has_foreign_edge" in taken.values()
        raise InputError("\n".join([*taken, f"Nothing was written.{advice}"]))


def has_gained_foreign_input(connection: Connection) -> bool:
    """Whether somebody else's users or items have turned up in a graph that we loaded."""
    mark = connection.mark()
    if mark is None or mark.cleaned or mark.mapping.attach or connection.schema.attached:
        return False
    return bool(_foreign_input(connection, mark))


def _foreign_input(connection: Connection, mark: Mark | None) -> list[str]:
    """The labels and types under which a load, or an erasure, would change somebody else's data."""
    if mark and not mark.mapping.attach:
        # People may annotate what we loaded, so only a graph that has grown is looked into.
        grown = connection.rows("footprint/has_grown")
        return _unlike_ours(connection, only_ids=False) if grown else []
    if mark is None and connection.spare is None:
        # The private server, where the offline importer writes ids before there is any mark.
        return _unlike_ours(connection, only_ids=True)
    checks = {"has_label": ("User", "Item", "Post", "Score"), "has_type": INPUT_TYPES}
    return [
        name
        for check, names in checks.items()
        for name in names
        if connection.rows(QueryTemplate(f"footprint/{check}", name))
    ]


def _unlike_ours(connection: Connection, only_ids: bool) -> list[str]:
    name = connection.schema.mapping.name
    declared = dict(connection.schema.interpretation.attributes).values()
    others = [*map(name, OUR_PROPERTIES), *chain(*declared)]
    return [
        label
        for label, table in (("User", TABLES["users"]), ("Item", TABLES["items"]))
        if connection.rows(
            QueryTemplate("footprint/has_foreign_node", label),
            keys=["id"] if only_ids else ["id", *table.properties().values(), *others],
            labels=list(INPUT_LABELS),
            types=[*INPUT_TYPES, *map(name, RESULT_TYPES)],
            edges=not only_ids,
        )
    ]


def create_indexes(connection: Connection, for_search: bool = False) -> None:
    """`for_search` adds those by which Bloom finds names."""
    schema = connection.schema
    queries = [f"schema/{name}" for name in swaygraph_cypher.names("schema")]
    for label in filter(schema.has, ("User", "Item")):
        kind = "attached/index" if schema.attached else "loaded/unique"
        queries.append(f"schema/{kind}_{label.lower()}")
        if for_search and schema.has(f"{label}.name"):
            queries += [f"bloom/{use}_{label.lower()}_name" for use in ("index", "search")]
    for query in queries:
        connection.write(methodcaller("run", query), SCHEMA_SECONDS)
    if schema.attached or for_search:
        _await_indexes(connection)


def _await_indexes(connection: Connection) -> None:
    deadline = time.monotonic() + SCHEMA_SECONDS
    while unready := connection.rows("footprint/unready_indexes"):
        for index in filter(itemgetter("failed"), unready):
            # So that the next attempt builds it anew.
            drop = methodcaller("run", "footprint/drop_indexes", name=index["name"])
            connection.write(drop, SCHEMA_SECONDS)
            raise InputError(
                f"Neo4j could not index {index['property']}, most likely because a value is longer "
                "than 8,164 bytes. `swaygraph doctor` names any such id."
            )
        if time.monotonic() > deadline:
            raise ServerError(f"Neo4j is still building the index {unready[0]['name']}.")
        time.sleep(0.1)
