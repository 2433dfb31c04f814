"""A Neo4j Bloom perspective. The format has no specification; this follows Bloom 2.7's exports."""

import uuid
from functools import partial
from typing import Any

from swaygraph import times
from swaygraph.store.attached import has_integer_ids
from swaygraph.store.connection import Connection
from swaygraph.store.read import scenes
from swaygraph.store.read.queries import ask
from swaygraph.store.schema import Schema
from swaygraph.utils.palette import COLOURS, NEUTRAL

Json = dict[str, Any]

_NODES = {
    "User": "id:id name:string community:bigint influence:number susceptibility:number "
    "brought:number networkValue:number contactable:boolean",
    "Item": "id:id name:string kind:string category:string startsAt:DateTime capacity:number "
    "expected:number expectedLow:bigint expectedHigh:bigint wordOfMouth:number",
    "Community": "id:id size:bigint",
}
_NODE_COLOURS = {"User": NEUTRAL, "Item": "#f2dfb0", "Community": "#c9d6ee"}
_RELATIONSHIPS = {
    ("User", "INFLUENCES", "User"): "probability:number low:number high:number delay:number "
    "together:number exposures:bigint adoptions:bigint",
    ("User", "LIKELY_TO", "Item"): "probability:number until:DateTime",
    ("User", "MEMBER_OF", "Community"): "",
    ("User", "FRIEND", "User"): "since:DateTime until:DateTime",
    ("User", "FOLLOWS", "User"): "since:DateTime until:DateTime",
    ("User", "ACTED_ON", "Item"): "at:DateTime kind:string amount:number",
    ("User", "DECLINED", "Item"): "at:DateTime",
}
# Expanding a user would otherwise bury the influence under every tie twice, and every check-in.
_HIDDEN = ["FRIEND", "FOLLOWS", "ACTED_ON", "DECLINED"]


def perspective(connection: Connection) -> Json:
    """Colours and scales fit what is published now. It holds no user's id or name."""
    schema, now = connection.schema, times.now()
    rules = _style_rules(connection)
    whole = {"Community", *filter(partial(has_integer_ids, connection), ("User", "Item"))}
    keys = {
        label: _keys(
            schema, label, fields.replace(":id", ":bigint" if label in whole else ":string")
        )
        for label, fields in _NODES.items()
    }
    return {
        "name": "swaygraph",
        "id": str(uuid.uuid4()),
        "version": "2.7.0",
        "createdAt": now,
        "lastEditedAt": now,
        "categories": [_category(schema, label, keys[label], rules, now) for label in _NODES],
        "labels": {schema.name(label): found for label, found in keys.items()},
        "relationshipTypes": [
            _relationship(schema, kind, fields, rules)
            for (_, kind, _), fields in _segments(schema).items()
        ],
        "palette": {"colors": COLOURS, "currentIndex": 0},
        "templates": [
            _phrase(schema, scene, whole, now + at)
            for at, scene in enumerate(scenes.phrases(connection))
        ],
        "sceneActions": [
            _action(scene, now + at) for at, scene in enumerate(scenes.actions(connection))
        ],
        "hiddenRelationshipTypes": [
            schema.name(k) for _, k, _ in _segments(schema) if k in _HIDDEN
        ],
        "hiddenCategories": [],
        "hideUncategorisedData": True,  # the lease, the runs, and whatever else shares the database
        "isAuto": False,
        "parentPerspectiveId": False,
        "metadata": _metadata(schema),
    }


def _segments(schema: Schema) -> dict[tuple[str, str, str], str]:
    """The relationships that this graph has, each of its types once, in its own direction."""
    sections = schema.attached.relationships() if schema.attached else {}
    found = {}
    for (source, kind, target), fields in _RELATIONSHIPS.items():
        repeated = kind == "DECLINED" and schema.name(kind) == schema.name("ACTED_ON")
        if schema.has(kind) and not repeated:
            turned = kind in sections and sections[kind].reversed
            found[(target, kind, source) if turned else (source, kind, target)] = fields
    return found


def _category(
    schema: Schema, label: str, keys: list[Json], rules: dict[str, list[Json]], now: int
) -> Json:
    return {
        "id": _category_id(label),
        "name": schema.name(label),
        "labels": [schema.name(label)],
        "properties": [
            {"name": key["propertyKey"], "exclude": False, "dataType": key["dataType"]}
            for key in keys
        ],
        "createdAt": now,
        "lastEditedAt": now,
        "color": _NODE_COLOURS[label],
        "size": 1,
        "icon": "no-icon",
        "captionKeys": _searched(schema, label),
        "styleRules": rules.get(label, []),
    }


def _relationship(schema: Schema, kind: str, fields: str, rules: dict[str, list[Json]]) -> Json:
    return {
        "id": schema.name(kind),
        "name": schema.name(kind),
        "properties": _keys(schema, kind, fields),
        "color": "#475467" if kind == "INFLUENCES" else NEUTRAL,
        "size": 1,
        "captionKeys": ["0_REL_TYPE_CAPTION_KEY"],
        "styleRules": rules.get(kind, []),
    }


def _style_rules(connection: Connection) -> dict[str, list[Json]]:
    def top(query: str, column: str, limit: int) -> list[Any]:
        return ask(connection, query, {"limit": limit}).column(column)

    def based_on(name: str, data_type: str) -> Json:
        return {"basedOn": f"{connection.schema.name(name)}_{data_type}"}

    def sized(name: str, largest: list[float], size: int) -> Json:
        scale = {"minSizeValue": "0", "maxSizeValue": repr(max(largest, default=0) or 1)}
        return _rule("range", applySize=True, maxSize=size, **scale) | based_on(name, "number")

    # Half a unit each way picks one community, whether or not "between" includes its ends.
    coloured = [
        _rule("single", applyColor=True, color=colour, conditionValue=n - 0.5, rangeValue=n + 0.5)
        | based_on("User.community", "bigint")
        for n, colour in zip(top("communities", "community", len(COLOURS)), COLOURS, strict=False)
    ]
    return {
        "User": [sized("User.influence", top("top-influencers", "influence", 1), 4), *coloured],
        "Item": [sized("Item.expected", top("upcoming", "expected", 1000), 4)],
        "INFLUENCES": [sized("INFLUENCES.probability", top("strongest-ties", "probability", 1), 8)],
        "LIKELY_TO": [sized("LIKELY_TO.probability", [1], 8)],
    }


def _rule(kind: str, **settings: Any) -> Json:
    return {
        "id": f"rule:{uuid.uuid4().int % 10**13}",
        "type": kind,
        "condition": "between",
        **dict.fromkeys(["applyColor", "applySize", "applyCaption"], False),
        **dict.fromkeys(["size", "minSize", "maxSize"], 1),
        **dict.fromkeys(["color", "minColor", "midColor", "maxColor"], NEUTRAL),
        **{name: [] for name in ("captionKeys", "valuesMapper", "existingValues")},
        **settings,
    }


def _phrase(schema: Schema, scene: scenes.Scene, whole: set[str], created: int) -> Json:
    parameters = [
        {
            "name": f"${subject.name}",
            "dataType": "Integer" if scenes.LABELS[subject.kind] in whole else "String",
            "collapsed": False,
            "suggestionLabel": schema.name(scenes.LABELS[subject.kind]),
            "suggestionProp": schema.name(f"{scenes.LABELS[subject.kind]}.id"),
            "suggestionBoolean": False,
            "cypher": None,
        }
        for subject in scene.subjects
    ]
    fields = {"id": f"tmpl:{created}", "name": scene.summary, "text": scene.title}
    return fields | _saved_cypher(scene, created) | {"params": parameters}


def _action(scene: scenes.Scene, created: int) -> Json:
    fields: Json = {
        "id": f"action:{created}",
        "name": scene.title,
        "categories": [_category_id(scenes.LABELS[subject.kind]) for subject in scene.subjects],
        "relationshipTypes": [],
    }
    return fields | _saved_cypher(scene, created)


def _saved_cypher(scene: scenes.Scene, created: int) -> Json:
    return {
        "createdAt": created,
        "cypher": scene.cypher,
        "isUpdateQuery": None,
        "hasCypherErrors": False,
    }


def _metadata(schema: Schema) -> Json:
    parts = ("source", "relationshipType", "target")
    return {
        "pathSegments": [
            dict(zip(parts, map(schema.name, segment), strict=True))
            for segment in _segments(schema)
        ],
        "indexes": [
            {
                "label": schema.name(label),
                "type": "native",
                "propertyKeys": [
                    {"key": key, "metadataProp": False} for key in _searched(schema, label)
                ],
            }
            for label in _NODES
        ],
        "stats": {"labels": {}, "relationshipTypes": {}},
    }


def _keys(schema: Schema, owner: str, fields: str) -> list[Json]:
    return [
        {"propertyKey": schema.name(f"{owner}.{n}"), "type": schema.name(owner), "dataType": kind}
        for n, kind in (field.split(":") for field in fields.split())
        # An attached graph may hold its times and flags as numbers or text.
        if schema.has(f"{owner}.{n}")
        and not (kind in ("DateTime", "boolean") and schema.is_theirs(owner))
    ]


def _searched(schema: Schema, label: str) -> list[str]:
    keys = (f"{label}.{key}" for key in ("name", "id") if f"{key}:" in _NODES[label])
    return [schema.name(key) for key in keys if schema.has(key)]


def _category_id(label: str) -> int:
    return list(_NODES).index(label) + 1  # Bloom keeps 0 for the uncategorised
