"""Rewrites our Cypher for the names, and the forms of ids and times, in the user's graph."""

import re
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import swaygraph_cypher
from swaygraph.schema.attachment import INPUT_LABELS, INPUT_TYPES, StoredProperty
from swaygraph.schema.interpretation import Interpretation
from swaygraph.schema.mapping import RESULT_PROPERTIES, GraphMapping
from swaygraph.schema.status_words import FLAGS, NULLS, STATUSES
from swaygraph.times import zone_abbreviations

_UNMAPPED = "swaygraph: not mapped"
_ANSWERS = {"ACTED_ON", "DECLINED"}
_MILLISECONDS = {"seconds": 1000.0, "milliseconds": 1.0, None: None}

_COMMENT = re.compile(r"^\s*//.*\n", re.MULTILINE)
_BINDING = re.compile(r"[(\[](\w+):([A-Z][\w|]*)")
_TYPE = "|".join(INPUT_TYPES)
_TOKEN = re.compile(
    rf"""
      '[^']*' | `[^`]*`
    | (?P<back><?)-\[(?P<edge>\w*):(?P<types>(?:(?:{_TYPE})\|?)+)\]-(?P<on>>?)
    | \((?P<node>\w*):(?P<label>User|Item)\ \{{id:\ (?P<id>[^{{}}]*)\}}\)
    | (?<![\w\[])(?P<tested>\w+):(?P<test>{_TYPE})\b
    | (?<=[:|])(?P<kind>[A-Z]\w*)
    | (?<![\w.$])(?P<variable>\w+)\.(?P<property>\w+)(?P<view>\.epochMillis|\.raw)?
    """,
    re.VERBOSE,
)


class QueryTemplate(NamedTuple):
    """A .cypher file, and which of our names its <kind>, <property> and <end> stand for."""

    name: str
    kind: str = ""
    property: str = ""
    end: str = ""

    def text(self) -> str:
        text = swaygraph_cypher.text(self.name)
        for blank in self._fields[1:]:
            text = text.replace(f"<{blank}>", getattr(self, blank))
        return text


Query = str | QueryTemplate


def escape(name: str) -> str:
    """The only way that a name gets into a query. The mapping has refused backslashes."""
    return "`" + name.replace("`", "``") + "`"


class Schema:
    """A query must give each variable its label or type once, so that its properties are known.

    `x.id` is always a string and `x.at` a datetime, whatever an attached graph holds; `x.at.raw`
    is what it holds. Whatever the mapping leaves out is null, or matches nothing.

    `plain_times` leaves out the reading of spelled times, which takes Neo4j a second to plan.
    """

    def __init__(self, mapping: GraphMapping | None = None, plain_times: bool = False) -> None:
        self.mapping = mapping or GraphMapping()
        self._plain_times = plain_times
        self.attached = self.mapping.attach
        self.interpretation = self.mapping.interpretation or Interpretation()
        self._kinds = self.attached.kinds() if self.attached else {}
        self._properties = self.attached.properties() if self.attached else {}
        self._queries: dict[Query, str] = {}
        self.parameters = self._parameters()

    def query(self, query: Query) -> str:
        if query not in self._queries:
            template = QueryTemplate(query) if isinstance(query, str) else query
            self._queries[query] = self.rewrite(template.text())
        return self._queries[query]

    def has(self, ours: str) -> bool:
        """Whether the graph can have a "FOLLOWS" or a "User.name"."""
        return not self.is_theirs(ours) or ours in self._kinds or ours in self._properties

    def name(self, ours: str) -> str:
        """Their name for "User" or "User.id", unescaped, for tools that build their own Cypher."""
        kind, _, prop = ours.partition(".")
        if not self.is_theirs(ours):
            return self.mapping.name(prop or kind) if _is_result(kind, prop) or not prop else prop
        if prop:
            return self._properties[ours].names[0] if self.has(ours) else _UNMAPPED
        return self._kinds.get(kind, [_UNMAPPED])[0]

    def rewrite(self, text: str) -> str:
        """Cypher with our names, as Cypher with theirs."""
        text = _COMMENT.sub("", text)
        if not (self.attached or self.mapping.names):
            return text
        kinds = dict(_BINDING.findall(text))
        unnamed = (f"unnamed{number}" for number in count())

        def rewritten(token: re.Match[str]) -> str:
            if token["variable"]:
                owners = kinds.get(token["variable"], "").split("|")
                return self._read(token["variable"], owners, token["property"], token["view"] or "")
            if token["kind"]:
                return self._kind(token["kind"])
            if not self.attached or token[0][0] in "'`":
                return token[0]
            if token["types"]:
                return self._relationship(token["edge"] or next(unnamed), token)
            if token["label"]:
                wanted = _TOKEN.sub(rewritten, token["id"])
                return self._lookup(token["node"] or next(unnamed), token["label"], wanted)
            return self._is(token["tested"], token["test"])

        text = _TOKEN.sub(rewritten, text)
        return text.replace(_conversion("spelled_time"), "null") if self._plain_times else text

    def is_theirs(self, ours: str) -> bool:
        kind, _, prop = ours.partition(".")
        read = kind in INPUT_LABELS or kind in INPUT_TYPES
        return bool(self.attached) and read and not _is_result(kind, prop)

    def _kind(self, *ours: str) -> str:
        theirs = (name for kind in ours for name in self._kinds.get(kind, [self.name(kind)]))
        return "|".join(map(escape, dict.fromkeys(theirs)))

    def _relationship(self, edge: str, token: re.Match[str]) -> str:
        assert self.attached
        types, sections = token["types"].split("|"), self.attached.relationships()
        back, on = token["back"], token["on"]
        if any(kind in sections and sections[kind].reversed for kind in types):
            back, on = "<" if on else "", ">" if back else ""
        where = ""
        if _ANSWERS.issuperset(types) and self.has("ACTED_ON.status"):
            counted = f"coalesce({self._status(edge)}, '') <> 'ignore'"
            where = f" WHERE {counted if len(types) > 1 else self._is(edge, types[0])}"
        return f"{back}-[{edge}:{self._kind(*types)}{where}]-{on}"

    def _is(self, edge: str, kind: str) -> str:
        if kind in _ANSWERS and self.has("ACTED_ON.status"):
            answer = "yes" if kind == "ACTED_ON" else "no"
            return f"(coalesce({self._status(edge)}, '') = '{answer}')"
        return f"({edge}:{self._kind(kind)})"

    def _status(self, edge: str) -> str:
        stated = _converted(edge, self._properties["ACTED_ON.status"])
        return f"CASE WHEN {edge}:{self._kind('ACTED_ON')} THEN {stated} ELSE 'no' END"

    def _lookup(self, node: str, label: str, wanted: str) -> str:
        """The first test can use their index, and the second keeps 007 from finding 7."""
        key, text = f"{node}.{escape(self.name(f'{label}.id'))}", f"toString({wanted})"
        where = f"{key} IN [{text}, toIntegerOrNull({text})] AND {_applied('id', key)} = {text}"
        return f"({node}:{self._kind(label)} WHERE {where})"

    def _read(self, variable: str, owners: list[str], prop: str, view: str) -> str:
        if not self.is_theirs(f"{owners[0]}.{prop}"):
            renamed = _is_result(owners[0], prop)
            return f"{variable}.{escape(self.mapping.name(prop)) if renamed else prop}{view}"
        if prop == "status" and not view:
            return self._status(variable)
        is_kind = prop == "kind" and owners[0] in _ANSWERS
        if is_kind and self.interpretation.actions and not self.has("ACTED_ON.kind"):
            return f"type({variable})"
        values = {
            kind: _value(variable, self._properties.get(f"{kind}.{prop}"), view) for kind in owners
        }
        if len(set(values.values())) == 1:
            return values[owners[0]]
        cases = (f"WHEN {variable}:{self._kind(kind)} THEN {values[kind]}" for kind in owners)
        return f"CASE {' '.join(cases)} END"

    def _parameters(self) -> dict[str, Any]:
        """What the expressions in convert/ need, since values are never written into a query."""
        if not self.attached:
            return {}
        statuses = dict.fromkeys(NULLS, "yes")
        statuses |= {word: "yes" if yes else "no" for word, yes in STATUSES.items()}
        if actions := self.attached.actions:
            for meaning in ("yes", "no", "ignore"):
                statuses |= dict.fromkeys(getattr(actions, meaning), meaning)
        offsets = zone_abbreviations(self.attached.timezone)
        return {
            "attachedStatuses": statuses,
            "attachedFlags": FLAGS,
            "attachedZone": self.attached.timezone,
            "attachedOffsets": {name: _iso_offset(ahead) for name, ahead in offsets.items()},
            "attachedOrder": self.attached.time_format,
            "attachedUnit": _MILLISECONDS[self.attached.epoch],
        }


def _is_result(kind: str, prop: str) -> bool:
    return prop in RESULT_PROPERTIES.get(kind, ())


def _iso_offset(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def _value(variable: str, stored: StoredProperty | None, view: str) -> str:
    if stored is None:
        return "null"
    if view == ".raw":
        return f"{variable}.{escape(stored.names[0])}"
    if stored.form == "time" and not view:
        return _applied("datetime", _converted(variable, stored))
    return _converted(variable, stored)


def _converted(variable: str, stored: StoredProperty) -> str:
    first, *more = (f"{variable}.{escape(name)}" for name in stored.names)
    if stored.form == "text":
        return first
    return _applied(stored.form, f"[{first}, {more[0]}]" if more else first)


def _applied(conversion: str, value: str) -> str:
    return _bound("given", value, _conversion(conversion))


@cache
def _conversion(name: str) -> str:
    """A file of convert/: an expression that turns their value `given` into ours, or null.

    In it, <other> stands for another such file. It may also be a series of `LET name = ...` and a
    `RETURN`, which Cypher does not allow inside an expression.
    """
    text = " ".join(_COMMENT.sub("", swaygraph_cypher.text(f"convert/{name}")).split())
    steps, _, expression = text.rpartition(" RETURN ")
    for step in reversed(steps.split("LET ")[1:]):
        variable, _, value = step.partition(" = ")
        expression = _bound(variable, value.strip(), expression)
    return re.sub(r"<([a-z_]+)>", lambda other: _conversion(other[1]), expression)


def _bound(variable: str, value: str, expression: str) -> str:
    return f"[{variable} IN [{value}] | {expression}][0]"
