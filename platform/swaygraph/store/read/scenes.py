"""The named queries as Bloom runs them: the same Cypher, ending in nodes and relationships.

A query's file opts in with comments. "Bloom phrase" is what people type, "Bloom action" is its
entry in a node's menu, and the "Bloom ending" lines take the place of its last RETURN.
"""

import json
import re
from typing import NamedTuple

import swaygraph_cypher
from swaygraph.store.connection import Connection
from swaygraph.store.read.queries import NamedQuery, QueryParameter, catalogue
from swaygraph.store.schema import escape
from swaygraph.times import parse_duration

LABELS = {"user": "User", "item": "Item", "community": "Community"}


class Scene(NamedTuple):
    title: str
    summary: str
    cypher: str
    subjects: list[QueryParameter]


def phrases(connection: Connection) -> list[Scene]:
    return [
        Scene(title, query.summary, _standalone(connection, _drawing(query)), _subjects(query))
        for query in catalogue().values()
        for title in _comments(query, "phrase")
    ]


def actions(connection: Connection) -> list[Scene]:
    """Each runs its query once for every selected node."""
    return [
        Scene(
            title, query.summary, _standalone(connection, _for_selection(query)), _subjects(query)
        )
        for query in catalogue().values()
        for title in _comments(query, "action")
    ]


def _standalone(connection: Connection, cypher: str) -> str:
    """Bloom passes only ids. So the query finds $present itself, and has the mapping written in."""
    if "$present" in cypher:
        stale = str(parse_duration(connection.stale_after))
        present = swaygraph_cypher.text("views/present").replace("$stale", stale)
        cypher = cypher.replace("CALL {\nWITH n\n", "CALL {\nWITH n, present\n")
        cypher = f"CALL {{\n{present}}}\n{cypher.replace('$present', 'present')}"
    given = connection.schema.parameters
    return re.sub(
        r"\$(\w+)",
        lambda found: _literal(given[found[1]]) if found[1] in given else found[0],
        connection.schema.rewrite(cypher),
    )


def _literal(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    # A backslash in a name would begin an escape.
    keys = (escape(key).replace("\\", "\\u005C") for key in value)
    pairs = zip(keys, map(_literal, value.values()), strict=True)
    return "{" + ", ".join(f"{key}: {inner}" for key, inner in pairs) + "}"


def _drawing(query: NamedQuery) -> str:
    text = re.sub(r"(?m)^//.*\n", "", swaygraph_cypher.text(f"queries/{query.name}"))
    cypher = "\n".join([text.rpartition("\nRETURN ")[0], *_comments(query, "ending")])
    for parameter in query.parameters:
        if parameter.default:
            cypher = _substitute(cypher, parameter, parameter.default)
    return cypher


def _for_selection(query: NamedQuery) -> str:
    (subject,) = _subjects(query)
    cypher = _substitute(_drawing(query), subject, "n.id")
    return (
        f"MATCH (n:{LABELS[subject.kind]}) WHERE elementId(n) IN $nodes\n"
        f"CALL {{\nWITH n\n{cypher}\n}}\nRETURN n, {cypher.rpartition('RETURN ')[2]}"
    )


def _substitute(cypher: str, parameter: QueryParameter, expression: str) -> str:
    return re.sub(rf"\${parameter.name}\b", expression, cypher)


def _subjects(query: NamedQuery) -> list[QueryParameter]:
    return [parameter for parameter in query.parameters if not parameter.default]


def _comments(query: NamedQuery, key: str) -> list[str]:
    return re.findall(
        rf"(?m)^// Bloom {key}: (.*)$", swaygraph_cypher.text(f"queries/{query.name}")
    )
