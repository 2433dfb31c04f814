"""The named queries as Bloom runs them: the same Cypher, ending in nodes and relationships.

A query's file opts in with comments. "Bloom phrase" is what people type, "Bloom action" is its
entry in a node's menu, and the "Bloom ending" lines take the place of its last RETURN.
"""

import re
from typing import NamedTuple

import swaygraph_cypher
from swaygraph.store.queries import NamedQuery, Parameter, catalogue
from swaygraph.store.schema import Schema

LABELS = {"user": "User", "item": "Item", "community": "Community"}


class Scene(NamedTuple):
    title: str
    summary: str
    cypher: str
    subjects: list[Parameter]


def phrases(schema: Schema) -> list[Scene]:
    return [
        Scene(title, query.summary, schema.rewrite(_drawing(query)), _subjects(query))
        for query in catalogue().values()
        for title in _comments(query, "phrase")
    ]


def actions(schema: Schema) -> list[Scene]:
    """Each runs its query once for every selected node."""
    return [
        Scene(title, query.summary, schema.rewrite(_for_selection(query)), _subjects(query))
        for query in catalogue().values()
        for title in _comments(query, "action")
    ]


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


def _substitute(cypher: str, parameter: Parameter, expression: str) -> str:
    return re.sub(rf"\${parameter.name}\b", expression, cypher)


def _subjects(query: NamedQuery) -> list[Parameter]:
    return [parameter for parameter in query.parameters if not parameter.default]


def _comments(query: NamedQuery, key: str) -> list[str]:
    return re.findall(
        rf"(?m)^// Bloom {key}: (.*)$", swaygraph_cypher.text(f"queries/{query.name}")
    )
