"""What swaygraph makes sure of before it writes to a graph."""

from operator import methodcaller

import swaygraph_cypher
from swaygraph.errors import InputError
from swaygraph.mapping import LASTING_LABELS, RESULT_LABELS, RESULT_PROPERTIES, RESULT_TYPES
from swaygraph.store.connection import FORMAT, Connection
from swaygraph.store.schema import Template

SCHEMA_SECONDS = 3600


def claim(connection: Connection) -> None:
    require_free_names(connection)
    mark = connection.mark()
    if mark is None or mark.cleaned or mark.format < FORMAT:
        create_indexes(connection)


def require_free_names(connection: Connection) -> None:
    """Refuse to write under a name that is somebody else's."""
    mark = connection.mark()
    fresh = mark is None or mark.cleaned
    checks = {
        "has_label": [*(() if mark else LASTING_LABELS), *(RESULT_LABELS if fresh else ())],
        "has_type": RESULT_TYPES if fresh else (),
        "has_property": RESULT_PROPERTIES if fresh else (),
        # Their application may have begun to use one of our types since.
        "has_foreign_edge": RESULT_TYPES if connection.schema.attached and not fresh else (),
    }
    taken = [
        connection.schema.mapping.taken(name)
        for check, names in checks.items()
        for name in names
        if connection.rows(Template(f"footprint/{check}", kind=name, property=name))
    ]
    if taken:
        advice = "" if fresh else " Run `swaygraph clean` before you rename it."
        raise InputError("\n".join([*taken, f"Nothing was written.{advice}"]))


def create_indexes(connection: Connection) -> None:
    schema = connection.schema
    queries = [f"schema/{name}" for name in swaygraph_cypher.names("schema")]
    for label in filter(schema.has, ("User", "Item")):
        kind = "attached/index" if schema.attached else "loaded/unique"
        queries.append(f"schema/{kind}_{label.lower()}")
    for query in queries:
        connection.write(methodcaller("run", query), SCHEMA_SECONDS)
    if schema.attached:
        connection.rows("views/await_indexes", seconds=SCHEMA_SECONDS)
