"""The checks that a load makes, for a graph that was never loaded."""

from collections.abc import Iterator

from swaygraph.errors import InputError
from swaygraph.schema.attachment import Attachment, Form
from swaygraph.store.connection import Connection
from swaygraph.store.schema import QueryTemplate
from swaygraph.utils.progress import log

_ENDS = {
    "FRIEND": "User",
    "FOLLOWS": "User",
    "ACTED_ON": "Item",
    "INTERACTED": "User",
    "WROTE": "Post",
    "SCORED": "Score",
}
_ADVICE: dict[Form, str] = {
    "id": "An id is a string or a whole number, which as a float is at most 2^53.",
    "time": "A time is a date, a datetime, ISO 8601 text or an epoch number. "
    "For numbers before 1973, set attach.epoch.",
    "status": "List each under yes, no or ignore in [attach.actions].",
    "flag": "It must be true or false.",
    "number": "It must be a number.",
    "point": "It must be a point with a latitude and a longitude.",
    "place": "Latitudes run from -90 to 90, and longitudes from -180 to 180.",
}


def require_readable(connection: Connection) -> None:
    for doubt in verify(connection):
        log.warning("%s", doubt)


def verify(connection: Connection) -> list[str]:
    """Refuse values that cannot be read, and give a sentence for each part that finds nothing."""
    attached = connection.schema.attached
    if attached is None:
        return []
    doubts = [*_check_relationships(connection, attached), *_check_values(connection, attached)]
    return list(dict.fromkeys(doubts))


def _check_relationships(connection: Connection, attached: Attachment) -> Iterator[str]:
    for kind, section in attached.relationships().items():
        if kind == "DECLINED":
            continue
        found = connection.row(
            QueryTemplate("attached/directions", _matched(kind), end=_ENDS[kind])
        )
        types, labels = "|".join(section.type), map(connection.schema.name, ("User", _ENDS[kind]))
        if found["backward"] and not found["forward"]:
            raise InputError(
                f"Every {types} points the other way. "
                f"Set reversed = {str(not section.reversed).lower()} in its [attach] section."
            )
        if not found["forward"]:
            yield f"There is no {types} between {' and '.join(labels)}. Are they spelled so?"


def _check_values(connection: Connection, attached: Attachment) -> Iterator[str]:
    for ours, stored in attached.properties().items():
        kind, prop = ours.split(".")
        if kind == "DECLINED":
            continue
        query = "attached/relationship_values" if kind in _ENDS else "attached/node_values"
        found = connection.row(QueryTemplate(query, _matched(kind), prop, _ENDS.get(kind, "")))
        setting = f'{stored.setting} = "{stored.names[0]}"'
        if found["unread"]:
            raise InputError(
                f"{setting}: {found['unread']:,} of {found['total']:,} values cannot be read: "
                f"{', '.join(map(repr, found['examples']))}. {_ADVICE[stored.form]}"
            )
        lacking = found["total"] - found["present"]
        if ours == "User.id" and not found["present"]:
            label = attached.users.label
            raise InputError(f"No {label} has the property in {setting}. Are both spelled so?")
        if lacking and not found["present"]:
            yield f"Nothing has the property in {setting}. Is it spelled so?"
        elif lacking and prop == "id":
            yield f"{lacking:,} nodes lack the property in {setting}, and are left out."


def _matched(kind: str) -> str:
    """An unknown status is neither a yes nor a no, so both kinds are checked as one."""
    return "ACTED_ON|DECLINED" if kind == "ACTED_ON" else kind


def has_integer_ids(connection: Connection, label: str) -> bool:
    mapped = connection.schema.attached and connection.schema.has(label)
    rows = connection.rows(QueryTemplate("attached/id_type", label)) if mapped else []
    return any(row["integer"] for row in rows)
