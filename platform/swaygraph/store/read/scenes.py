"""The named queries for Bloom and Neo4j Browser: the same Cypher, with nodes and relationships.

A query's file opts in with comments. "Bloom phrase" is what people type, "Bloom action" is its
entry in a node's menu, and the "Bloom ending" lines take the place of its last RETURN.
"""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import swaygraph_cypher
from swaygraph.store.connection import Connection
from swaygraph.store.read.chains import strongest_chain
from swaygraph.store.read.queries import NamedQuery, QueryParameter, bind, catalogue, named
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


def to_paste(connection: Connection, name: str, given: Mapping[str, object]) -> str:
    """One statement with no parameters. Its last column, `drawing`, is what Browser draws."""
    query = named(name)
    values = bind(query, given)
    if name == "path":
        values = {"nodes": connection.read(partial(strongest_chain, **values))}
    body, ending = _body_and_ending(query)
    parts = re.findall(r"\w+", "".join(_comments(query, "ending")).rpartition("RETURN ")[2])
    # Browser finds the ties among the nodes by itself, which some of Bloom's endings have to match.
    if drawn := [part for part in parts if f"({part}:" in body or f"[{part}:" in body]:
        columns, order, keys = ending.partition("\nORDER BY ")
        ending = f"{columns},\n       [{', '.join(drawn)}] AS drawing{order}{keys}"
    return _standalone(connection, f"{body}\nRETURN {ending}", values)


def _standalone(connection: Connection, cypher: str, values: Mapping[str, object] = {}) -> str:
    """The query finds $present itself, and has the mapping and these values written in."""
    if "$present" in cypher:
        stale = str(parse_duration(connection.stale_after))
        present = swaygraph_cypher.text("views/present").replace("$stale", stale)
        cypher = cypher.replace("CALL {\nWITH n\n", "CALL {\nWITH n, present\n")
        cypher = f"CALL {{\n{present}}}\n{cypher.replace('$present', 'present')}"
    given = {**connection.schema.parameters, **values}
    # In one pass, and outside quotes, so that nobody's text is taken for a parameter.
    return re.sub(
        r"`[^`]*`|'[^']*'|\$(\w+)",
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


def _body_and_ending(query: NamedQuery) -> tuple[str, str]:
    """What comes before and after its last RETURN."""
    text = re.sub(r"(?m)^//.*\n", "", swaygraph_cypher.text(f"queries/{query.name}"))
    body, _, ending = text.strip().rpartition("\nRETURN ")
    return body, ending


def _drawing(query: NamedQuery) -> str:
    cypher = "\n".join([_body_and_ending(query)[0], *_comments(query, "ending")])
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
