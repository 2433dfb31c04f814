import io
import textwrap

import numpy as np
import pandas as pd

from swaygraph import Swaygraph
from swaygraph.schema.layout import InGraph, InHome, InRun
from swaygraph.times import parse_time
from swaygraph.workspace.writing import writing
from swaygraph_loaders.frames import snapshot_of


class Inspectable(Swaygraph):
    """It can also stand in for its workspace, for tests that look behind the commands."""

    def __getattr__(self, name):
        return getattr(self._workspace, name)

    def writing(self):
        return writing(self._workspace)


def unlisted(home):
    """What is in a home, its graphs or their runs, that the layout does not know."""
    places = {home: InHome} | dict.fromkeys(home.glob(f"{InHome.GRAPHS}/*/"), InGraph)
    places |= dict.fromkeys(home.glob(f"{InHome.GRAPHS}/*/{InGraph.RUNS}/[0-9]*/"), InRun)
    return [
        path
        for folder, kinds in places.items()
        for path in folder.glob("*")
        if not any(path.match(kind.value) for kind in [*kinds, InHome.DRAFTS])
    ]


def table(text):
    """A DataFrame of strings from indented CSV."""
    return pd.read_csv(io.StringIO(textwrap.dedent(text)), dtype="str", keep_default_na=False)


def day(number):
    """A day of January 2024, in milliseconds."""
    return parse_time(f"2024-01-{number:02}")


def execute(workspace, cypher, **parameters):
    """Any Cypher, writes included, as a set of tuples."""
    return set(
        map(tuple, workspace._workspace.connection.driver.execute_query(cypher, parameters).records)
    )


def contents(workspace):
    """Every loaded or published node and relationship, comparably."""
    ours = "n:User OR n:Item OR n:Community"
    nodes = f"MATCH (n) WHERE {ours} RETURN labels(n) AS labels, properties(n) AS properties"
    edges = "MATCH (a)-[r]->(b) RETURN a.id AS a, type(r) AS type, b.id AS b, properties(r) AS p"
    return sorted(
        repr([sorted(x.items()) if isinstance(x, dict) else x for x in row])
        for query in (nodes, edges)
        for row in workspace.cypher(query).itertuples(index=False)
    )


def town_snapshot(town, **changes):
    """A snapshot that needs no server: the simulator's neighbourhoods are the communities."""
    communities = pd.Series(np.arange(len(town.users)) // 60, town.users["user"])
    return snapshot_of(**{"communities": communities, **town.tables, **changes})


def named(history, rows):
    """Actions as a set of (user id, item id, time)."""
    users, items = history.users.index[rows.user], history.items.index[rows.item]
    return set(zip(users, items, rows.time.tolist(), strict=True))


def assert_same_history(found, expected):
    assert found.as_of == expected.as_of
    pd.testing.assert_frame_equal(found.users, expected.users)
    pd.testing.assert_frame_equal(found.items, expected.items)
    for part in ("ties", "actions", "visits", "declines"):
        np.testing.assert_equal(tuple(getattr(found, part)), tuple(getattr(expected, part)))
    np.testing.assert_equal(found.side, expected.side)


def answers(workspace):
    """All that is published, without the numbers that depend on earlier runs."""
    queries = {
        "influences": """MATCH (a)-[e:INFLUENCES]->(b)
            RETURN a.id, b.id, e.probability, e.exposures, e.adoptions""",
        "forecasts": "MATCH (a)-[e:LIKELY_TO]->(b) RETURN a.id, b.id, e.probability",
        "scores": """MATCH (u:User) WHERE u.influence IS NOT NULL
            RETURN u.id, u.influence, u.susceptibility""",
        "communities": """MATCH (u)-[:MEMBER_OF]->(c) WITH c, u ORDER BY u.id
            RETURN c.size, collect(u.id)""",
    }
    run = workspace._workspace.connection.driver.execute_query
    return {name: sorted(map(tuple, run(query).records)) for name, query in queries.items()}


def run_statuses(workspace):
    return dict(execute(workspace, "MATCH (run:Run) RETURN run.id, run.status"))


def empty(workspace):
    for pattern in ("()-[x]->()", "(x)"):
        while execute(workspace, f"MATCH {pattern} WITH x LIMIT 50000 DELETE x RETURN 1"):
            pass


def ending_lately(tables, days_ago=0):
    """The tables, moved in time, since a log that ended long ago gets no forecasts as of now."""
    age = (pd.Timestamp.now("UTC") - tables["actions"]["time"].max()).floor("D")
    shift = age - pd.Timedelta(days=days_ago)
    return {
        name: rows.assign(**{c: at + shift for c, at in rows.select_dtypes("datetimetz").items()})
        for name, rows in tables.items()
    }


def with_bot(town, name="bot"):
    """The town's tables, and an account with 60 friends that is first on every item."""
    first = town.actions.groupby("item", as_index=False)["time"].min()
    actions = first.assign(user=name, time=first["time"] - pd.Timedelta(hours=1))
    friends = pd.DataFrame({"user": name, "friend": town.users["user"][:60]})
    return town.tables | {
        "actions": pd.concat([town.actions, actions]),
        "friends": pd.concat([town.friends, friends]),
    }
