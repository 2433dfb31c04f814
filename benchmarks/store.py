"""Loading, reading and updating edges, each beside the usual way, on the same server.

python -m benchmarks.store [USERS]

Each figure is the best of three rounds, so that both ways run on a warm server.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from neo4j import Result

from benchmarks.harness import scratch_graph, seconds
from swaygraph.runs.artifact import Run
from swaygraph.simulation import Town, simulate_town
from swaygraph.store.ingest.load import write_tables
from swaygraph.store.publish.differences import edge_changes
from swaygraph.store.publish.predictions import write_in_turn
from swaygraph.store.read import extract
from swaygraph.workspace.writing import writing
from swaygraph_jobs import Swaygraph
from swaygraph_loaders.validation.checking import check_tables

USUAL_LOAD = """UNWIND $rows AS row
    MERGE (user:User {id: row.user}) MERGE (item:Item {id: row.item})
    MERGE (user)-[:ACTED_ON {at: datetime({epochMillis: row.time})}]->(item)"""
USUAL_READ = """MATCH (user:User)-[action:ACTED_ON]->(item:Item)
    RETURN user.id AS user, item.id AS item, action.at.epochMillis AS time"""
USUAL_UPDATE = """UNWIND $rows AS row
    MATCH (source:User {id: row.source}) MATCH (target:User {id: row.target})
    MERGE (source)-[tie:INFLUENCES]->(target)
    SET tie.probability = row.probability, tie.low = row.low, tie.high = row.high,
        tie.delay = row.delay, tie.exposures = row.exposures, tie.adoptions = row.adoptions,
        tie.run = 1"""


def one_round(graph: Swaygraph, town: Town) -> Iterator[tuple[str, str, float]]:
    """Rows per second for each stage and way."""
    graph._workspace.begin()
    execute = graph._workspace.connection.driver.execute_query
    actions = check_tables({"actions": town.actions})["actions"].rows

    def in_batches(query: str, rows: pd.DataFrame) -> None:
        for start in range(0, len(rows), 10_000):
            execute(query, rows=rows[start : start + 10_000].to_dict("records"))

    def empty() -> None:
        for pattern in ("()-[x]->()", "(x:User|Item)"):
            while execute(f"MATCH {pattern} WITH x LIMIT 50000 DELETE x RETURN count(*)")[0][0][0]:
                pass

    with writing(graph._workspace) as lease:
        empty()
        yield "load", "usual", len(actions) / seconds(lambda: in_batches(USUAL_LOAD, actions))
        empty()
        took = seconds(lambda: write_tables(lease, {"actions": actions}))
        yield "load", "ours", len(actions) / took

        took = seconds(lambda: execute(USUAL_READ, result_transformer_=Result.to_df))
        yield "read", "usual", len(actions) / took
        yield "read", "ours", len(actions) / seconds(lambda: read_actions(graph))

        write_tables(lease, {"users": town.users[["user"]]})
        nodes = extract.node_numbers(graph._workspace.connection, "users")

        def update(edges: pd.DataFrame) -> None:
            ends = {"user": edges["target"].map(nodes), "other": edges["source"].map(nodes)}
            located = edges.assign(**ends).drop(columns=["source", "target"])
            parts = located.groupby(pd.factorize(located["user"])[0] // 1000)
            plan = partial(
                partial, edge_changes, "influences", Run(Path(), 1, "", 0, 0, 0, {}, {}, [])
            )
            plans = [plan(part["user"].unique().tolist(), part, True) for _, part in parts]
            write_in_turn(lease, plans)

        update(new_estimates(town))
        edges = new_estimates(town)
        yield "update", "usual", len(edges) / seconds(lambda: in_batches(USUAL_UPDATE, edges))
        edges = new_estimates(town)
        yield "update", "ours", len(edges) / seconds(lambda: update(edges))


def read_actions(graph: Swaygraph) -> None:
    """The actions and, as the usual way gives them too, the ids of users and items."""
    users = extract.node_numbers(graph._workspace.connection, "users").to_numpy()
    extract.read_actions(graph._workspace.connection, users)
    extract.node_numbers(graph._workspace.connection, "items")


def new_estimates(town: Town) -> pd.DataFrame:
    """Fresh values each time: Neo4j skips writing a value that has not changed."""
    edges, rng = town.truth.sort_values("target"), np.random.default_rng()
    floats = {name: rng.random(len(edges)) for name in ("probability", "low", "high", "delay")}
    counts = {name: rng.integers(0, 1000, len(edges)) for name in ("exposures", "adoptions")}
    return edges.assign(**floats, **counts)


if __name__ == "__main__":
    town = simulate_town(users=int(sys.argv[1]) if sys.argv[1:] else 15_000, actions_per_user=30)
    print(f"{len(town.actions):,} actions, {len(town.truth):,} edges; rows per second")
    with scratch_graph() as graph:
        rounds = [figure for _ in range(3) for figure in one_round(graph, town)]
    figures = pd.DataFrame(rounds, columns=["stage", "way", "speed"])
    best = figures.pivot_table("speed", "stage", "way", aggfunc="max", sort=False)
    print(best.round().astype(int).assign(ratio=(best["ours"] / best["usual"]).round(1)))
