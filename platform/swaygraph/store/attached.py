"""The checks that a load makes, for a graph that was never loaded."""

import reprlib
from collections.abc import Iterator
from copy import copy

from swaygraph.errors import InputError, ServerError
from swaygraph.schema.attachment import Attachment, Form
from swaygraph.schema.status_words import MISSING, NULLS
from swaygraph.schema.tables import MAX_ID_LENGTH
from swaygraph.store import faults
from swaygraph.store.connection import Connection
from swaygraph.store.schema import QueryTemplate, Schema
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
    "id": f"An id is text of at most {MAX_ID_LENGTH:,} characters with no space around it, or a "
    "whole number, which as a float is at most 2^53.",
    "time": "A time is a date, a datetime, an epoch number, or text as in files. For a date like "
    "03/04/2024, set attach.time_format to day-first or month-first. For numbers before 1973, set "
    "attach.epoch.",
    "status": "List each under yes, no or ignore in [attach.actions].",
    "flag": "It must be true or false.",
    "number": "It must be a number.",
    "point": "It must be a point with a latitude and a longitude.",
    "place": "Latitudes run from -90 to 90, and longitudes from -180 to 180.",
}
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80
# A file's cell is trimmed, so no list, of opt-outs for one, could name an id with spaces around it.
_UNFIT_ID = rf"(?s)[\h\v].*|.*[\h\v]|.{{{MAX_ID_LENGTH + 1},}}"
_DOUBTFUL_EPOCH = (
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d)?"
    r"|\d(\.\d{1,6})?[eE]\+\d+"
)


def require_readable(connection: Connection) -> list[str]:
    """Refuse values that cannot be read. Warn of each part that finds nothing, and give those."""
    attached = connection.schema.attached
    if attached is None:
        return []
    doubts = list(_check_relationships(connection, attached))
    # Most graphs have only plain times, and their later queries can then do without the rest.
    trial = copy(connection)
    try:
        trial.schema = Schema(connection.schema.mapping, plain_times=True)
        doubts += list(_check_values(trial, attached))
    except InputError:
        trial.schema = connection.schema = Schema(connection.schema.mapping)
        doubts += _check_values(trial, attached)
    connection.schema = trial.schema
    doubts = list(dict.fromkeys(doubts))
    for doubt in doubts:
        log.warning("%s", doubt)
    return doubts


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
        setting = f'{stored.setting} = "{stored.names[0]}"'
        try:
            found = connection.row(
                QueryTemplate(query, _matched(kind), prop, _ENDS.get(kind, "")),
                missing=NULLS if stored.form == "status" else MISSING,
                unfit=_UNFIT_ID if stored.form == "id" else None,
                suspect=_DOUBTFUL_EPOCH if stored.form == "time" and not attached.epoch else None,
            )
        except ServerError as error:
            if not faults.rejected(error):  # as Neo4j does a time zone that it does not know
                raise
            raise InputError(f"{setting}: a value cannot be read. {error}") from error
        if found["suspect"] > found["present"] / 2:
            raise InputError(
                f"{setting}: most values are like 2024050110, which may be a date, or like "
                "1.71456E+12, which has lost digits. To take them as epoch times, set attach.epoch."
            )
        if found["unread"]:
            examples = ", ".join(map(_SHORT.repr, found["examples"]))
            raise InputError(
                f"{setting}: {found['unread']:,} of {found['total']:,} values cannot be read: "
                f"{examples}. {_ADVICE[stored.form]}"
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
