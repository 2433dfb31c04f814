"""Named and ad hoc queries, which can only read."""

import math
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

import neo4j
from neo4j import exceptions, graph, spatial, time

import swaygraph_cypher
from swaygraph.errors import InputError
from swaygraph.schema.tables import TABLES
from swaygraph.store.connection import Connection, Transaction
from swaygraph.store.read.chains import strongest_chain
from swaygraph.store.runs import published_among, recorded_runs
from swaygraph.times import parse_duration
from swaygraph.utils.progress import log

# As in "// $limit (number = 10): rows to return."
_PARAMETER = re.compile(r"^// \$(\w+) \((\w+)(?: = (\w+))?\): (.*)$", re.MULTILINE)
_WHOLE_NUMBERS = ("number", "community")


class QueryParameter(NamedTuple):
    name: str
    kind: str
    default: str
    meaning: str


class NamedQuery(NamedTuple):
    name: str
    summary: str
    parameters: list[QueryParameter]


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]

    def column(self, name: str) -> list[Any]:
        return [row[self.columns.index(name)] for row in self.rows]


def catalogue() -> dict[str, NamedQuery]:
    """The named queries, as their files' opening comments describe them."""
    found = {}
    for name in swaygraph_cypher.names("queries"):
        text = swaygraph_cypher.text(f"queries/{name}")
        parameters = [QueryParameter(*fields) for fields in _PARAMETER.findall(text)]
        found[name] = NamedQuery(name, text.splitlines()[0].removeprefix("// "), parameters)
    return found


def named(name: str) -> NamedQuery:
    queries = catalogue()
    if name not in queries:
        names = get_close_matches(name, queries) or queries
        raise InputError(f"There is no query {name!r}. Try: {', '.join(names)}.")
    return queries[name]


def listing() -> QueryResult:
    """The named queries, with their parameters and what they answer."""
    rows = [
        [name, " ".join(f"{p.name}={p.default or p.kind.upper()}" for p in parameters), summary]
        for name, summary, parameters in catalogue().values()
    ]
    return QueryResult(["query", "parameters", "answers"], rows)


def ask(connection: Connection, name: str, given: Mapping[str, object]) -> QueryResult:
    """Run a named query. An unknown id gives no rows, and a warning that says why."""
    query = named(name)
    values = bind(query, given)
    if "$present" in swaygraph_cypher.text(f"queries/{name}"):
        values["present"] = present(connection)

    def read(transaction: Transaction) -> QueryResult:
        bound = {"nodes": strongest_chain(transaction, **values)} if name == "path" else values
        return _answer(transaction.result(f"queries/{name}", **bound))

    answer = connection.read(read)
    if not answer.rows:
        _say_why_empty(connection, name, [(p.kind, values[p.name]) for p in query.parameters])
    return answer


def present(connection: Connection) -> int:
    """The time by which an item counts as closed."""
    stale = parse_duration(connection.stale_after)
    return int(connection.row("views/present", stale=stale)["present"])


def held_about(connection: Connection, user: str) -> dict[str, QueryResult]:
    """Each kind of thing that the graph holds about a user, their profile first."""
    parts = sorted(swaygraph_cypher.names("privacy/export"), key="profile".__ne__)
    files = {part: f"privacy/export/{part}" for part in parts}
    # A trajectory has no pulls, which would tell where friends' values lie.
    files["values"] = "queries/values-trajectory"
    schema = connection.schema
    ours = ["id", *TABLES["users"].properties().values(), *connection.blank("User")]
    given = {
        "user": user,
        "declared": list(schema.interpretation.attributes.users),
        "ours": None if schema.attached else ours,
    }
    return connection.read(
        lambda transaction: {p: _answer(transaction.result(f, **given)) for p, f in files.items()}
    )


def ask_cypher(connection: Connection, text: str, given: Mapping[str, Any]) -> QueryResult:
    """Run the user's own Cypher, as written."""

    def read(transaction: neo4j.ManagedTransaction) -> QueryResult:
        try:
            return _answer(transaction.run(text, dict(given)))
        except exceptions.ClientError as error:
            if "AccessMode" in error.code:
                raise InputError("That query writes, and `query` only reads.") from error
            raise InputError(f"Neo4j rejected the query: {error.message}") from error

    with connection.explained(), connection.session() as session:
        return session.execute_read(read)


def bind(query: NamedQuery, given: Mapping[str, object]) -> dict[str, Any]:
    names = [parameter.name for parameter in query.parameters]
    if unknown := given.keys() - names:
        raise InputError(f"{query.name} has no {min(unknown)!r}. It takes: {', '.join(names)}.")
    values: dict[str, Any] = {}
    for name, kind, default, meaning in query.parameters:
        text = str(given.get(name, default))
        if not text:
            raise InputError(f"{query.name} needs {name}=...: {meaning}")
        if kind in _WHOLE_NUMBERS and not re.fullmatch("[0-9]{1,18}", text):
            raise InputError(f"{name} must be a whole number, not {text!r}.")
        values[name] = int(text) if kind in _WHOLE_NUMBERS else text
    return values


def _say_why_empty(connection: Connection, query: str, arguments: list[tuple[str, Any]]) -> None:
    for kind, value in arguments:
        if kind != "number" and not connection.row(f"graph/has_{kind}", id=value)["known"]:
            log.warning("There is no %s %r in the graph.", kind, value)
    if query.startswith("values-"):
        log.warning("These answers are written by `swaygraph values forecast`.")
    elif not (run := published_among(recorded_runs(connection))):
        log.warning("Nothing is published yet. Run `swaygraph refresh`.")
    elif query in ("audience", "forecasts", "upcoming", "valuable-users") and run.withheld:
        log.warning("Run %d gives no forecasts. %s", run.id, run.withheld)
    elif query in ("word-of-mouth", "valuable-users"):
        log.warning(
            "Run %d (%s) puts no actions down to anyone. That takes ties along which people "
            "follow each other, and `swaygraph refresh --model sway`.",
            *(run.id, run.model),
        )


def _answer(result: neo4j.Result) -> QueryResult:
    return QueryResult(list(result.keys()), [[_plain(value) for value in row] for row in result])


def _plain(value: Any) -> Any:
    """The driver's own types, as ordinary Python values."""
    match value:
        case time.DateTime() | time.Date() | time.Time():
            return value.to_native()
        case float() if math.isnan(value):
            return None
        case time.Duration():
            return value.iso_format()
        case spatial.WGS84Point():
            return {"latitude": value.latitude, "longitude": value.longitude}
        case graph.Path():
            return [_plain(node) for node in value.nodes]
        case graph.Entity() | dict():
            return {name: _plain(inner) for name, inner in value.items()}
        case list():
            return [_plain(inner) for inner in value]
    return value
