"""Somebody else's graph, made with their own Cypher."""

from contextlib import contextmanager

from tests.helpers import Inspectable, empty, execute

PERSON = "A `Person`"
MAPPING = {
    "users": {
        "label": PERSON,
        "id": "person id",
        "name": "called",
        "contactable": "mail",
        "latitude": "lat",
        "longitude": "lon",
    },
    "items": {
        "label": "Meetup",
        "id": "sku",
        "name": "title",
        "kind": "sort",
        "category": "topic",
        "location": "where",
        "opens_at": "announced",
        "starts_at": "when",
    },
    "friends": {"type": "KNOWS"},
    "actions": {"type": "RSVP", "time": "created", "status": "response"},
}
NAMES = {"MEMBER_OF": "PART OF", "community": "cluster"}
_PERSON = "`A ``Person```"


def build(workspace, tables, as_id=str):
    """Times are epoch seconds on RSVPs and text on meetups. Half of KNOWS is stored both ways."""

    def rows(name, *ids):
        frame = tables[name].assign(**{column: tables[name][column].map(as_id) for column in ids})
        for column in frame.select_dtypes("datetimetz"):
            moments = frame[column]
            frame[column] = (
                moments.map(lambda t: t.timestamp()) if name == "actions" else moments.astype("str")
            )
        return frame.astype(object).where(frame.notna(), None).to_dict("records")

    def run(cypher, given):
        execute(workspace, f"UNWIND $rows AS row {cypher}", rows=given)

    # `location`, `community` and FOLLOWS are theirs, and mean something else.
    run(
        f"""CREATE (:{_PERSON} {{`person id`: row.user, called: row.name, lat: row.latitude,
            lon: row.longitude, mail: toString(coalesce(row.contactable, true)),
            location: 'Turin', community: 'theirs'}})""",
        rows("users", "user"),
    )
    run(
        """CREATE (:Meetup {sku: row.item, title: row.name, sort: row.kind, topic: row.category,
            where: point({latitude: row.latitude, longitude: row.longitude}),
            announced: row.opens_at, when: row.starts_at})""",
        rows("items", "item"),
    )
    person = f"MATCH (a:{_PERSON} {{`person id`: row.user}})"
    friends = rows("friends", "user", "friend")
    for arrow, given in (("-[:KNOWS]->", friends), ("<-[:KNOWS]-", friends[::2])):
        run(f"{person} MATCH (b:{_PERSON} {{`person id`: row.friend}}) CREATE (a){arrow}(b)", given)
    run(
        f"""{person} MATCH (m:Meetup {{sku: row.item}})
            CREATE (a)-[:RSVP {{created: toInteger(row.time), response: row.status}}]->(m)""",
        rows("actions", "user", "item"),
    )
    execute(
        workspace,
        f"""CREATE (g:Group {{id: 1}}) WITH g MATCH (p:{_PERSON}) WITH g, collect(p) AS people
            FOREACH (p IN people[..9] | CREATE (p)-[:MEMBER_OF]->(g))
            WITH people[0] AS a, people[-1] AS b CREATE (a)-[:FOLLOWS]->(b)""",
    )


def wipe(workspace):
    """Indexes and constraints too, which other tests leave under other labels."""
    empty(workspace)
    for kind in ("CONSTRAINT", "INDEX"):
        listing = f"SHOW {kind} YIELD name, type WHERE type <> 'LOOKUP' RETURN name"
        for (name,) in execute(workspace, listing):
            execute(workspace, f"DROP {kind} $name", name=name)


@contextmanager
def attached(graph, tables, as_id=str, **settings):
    wipe(graph)
    build(graph, tables, as_id)
    try:
        with Inspectable(**{"attach": MAPPING, "names": NAMES} | settings) as theirs:
            yield theirs
    finally:
        wipe(graph)


def everything(workspace):
    """Every node, relationship, index and constraint, comparably."""
    queries = [
        "MATCH (n) RETURN elementId(n), labels(n), properties(n)",
        "MATCH (a)-[r]->(b) RETURN id(r), id(a), type(r), id(b), properties(r)",
        "SHOW INDEXES YIELD name, labelsOrTypes, properties",
        "SHOW CONSTRAINTS YIELD name, labelsOrTypes, properties",
    ]
    run = workspace._workspace.connection.driver.execute_query
    return sorted(
        repr([sorted(x.items()) if isinstance(x, dict) else x for x in row])
        for query in queries
        for row in run(query).records
    )
