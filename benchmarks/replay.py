"""A month of nights on a small town, with new users, ended ties and actions that arrive late.

python -m benchmarks.replay [--model NAME] [--users 600] [--nights 30] [--seed 0]

It counts refusals and stale edges, follows the disk, compares the last night with a fresh load and
refresh of the same data, and ends with a night of shuffled input. It exits 1 if any check fails.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import scratch_graph
from swaygraph.errors import RefusedError
from swaygraph.simulation import simulate_town
from swaygraph_jobs import Swaygraph

Tables = dict[str, pd.DataFrame]
DAY = pd.Timedelta(days=1)
END = pd.Timestamp("2025-06-01", tz="UTC")
EDGES = """MATCH (a)-[e:INFLUENCES|LIKELY_TO]->(b)
    RETURN type(e) AS kind, a.id AS a, b.id AS b, e.probability AS probability, e.run AS run
    ORDER BY kind, a, b"""


def deliveries(users: int, nights: int, seed: int) -> dict[pd.Timestamp, Tables]:
    """What arrives each night. The first has all the past, and one more follows the last."""
    town, rng = simulate_town(users, end=str(END.date()), seed=seed), np.random.default_rng(seed)
    first = END - (nights + 1) * DAY

    def sometimes(share: float, count: int) -> pd.Series:
        during = first + pd.Series(rng.uniform(0, nights, count)) * DAY
        return during.dt.floor("s").where(rng.random(count) < share)

    joins = sometimes(0.1, users).set_axis(town.users["user"])
    since = town.friends.apply(lambda ids: ids.map(joins)).max(axis=1)
    until = sometimes(0.05, len(since)).where(since.isna())
    friends = town.friends.assign(since=since, until=until.where(until.isna()))
    endings = friends.assign(until=until).dropna(subset="until")
    actions = town.actions[~(town.actions["time"] < town.actions["user"].map(joins))]
    late = rng.integers(1, 4, len(actions)) * (rng.random(len(actions)) < 0.1)
    arrivals = {
        "users": (town.users, town.users["user"].map(joins)),
        "items": (town.items, town.items["opens_at"]),
        "friends": (pd.concat([friends, endings]), pd.concat([since, endings["until"]])),
        "actions": (actions, actions["time"] + pd.to_timedelta(late, unit="D")),
    }
    return {
        night: {
            name: rows[(at.dt.ceil("D").fillna(first).clip(lower=first) == night).to_numpy()]
            for name, (rows, at) in arrivals.items()
        }
        for night in pd.date_range(first, END)
    }


def is_refused(graph: Swaygraph, tables: Tables, model: str | None, night: pd.Timestamp) -> bool:
    graph.load(**tables)
    try:
        graph.refresh(model, as_of=night)
    except RefusedError as error:
        print(error, file=sys.stderr)
        return True
    return False


def stale_edges(graph: Swaygraph, friends: pd.DataFrame, night: pd.Timestamp) -> int:
    """Edges of another run, doubled, missing from a live tie, or on a tie that is not live."""
    ties = friends.drop_duplicates(["user", "friend"], keep="last")
    live = ties[~(ties["until"] < night) & ~(ties["since"] >= night)]
    wanted = {pair for a, b in live[["user", "friend"]].to_numpy() for pair in ((a, b), (b, a))}
    edges = graph.cypher(EDGES)
    found = set(edges.query("kind == 'INFLUENCES'")[["a", "b"]].itertuples(index=False))
    wrong = (edges["run"] != graph.published_run().id) | edges.duplicated(["kind", "a", "b"])
    return len(wanted ^ found) + int(wrong.sum())


def megabytes(folder: Path) -> float:
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    return sum(path.stat().st_size for path in files) / 1e6


def disk(graph: Swaygraph) -> dict[str, float]:
    data = graph._workspace.server.folder / "data"
    folders = {
        "runs": graph._workspace.folder,
        "store": data / "databases",
        "log": data / "transactions",
    }
    return {f"{name} MB": megabytes(folder) for name, folder in folders.items()}


def replay(model: str | None, users: int, nights: int, seed: int) -> dict[str, bool]:
    *month, (extra_night, extra) = deliveries(users, nights, seed).items()
    rows, so_far = [], {}
    with scratch_graph() as graph:
        for night, tables in month:
            so_far = {name: pd.concat([so_far.get(name), new]) for name, new in tables.items()}
            row = {"refused": is_refused(graph, tables, model, night)}
            row |= {"stale": stale_edges(graph, so_far["friends"], night)}
            rows.append(row | {"actions": len(so_far["actions"])} | disk(graph))
        last = graph.cypher(EDGES).drop(columns="run")
        acting = np.random.default_rng(seed).permutation(extra["actions"]["user"])
        shuffled = extra | {"actions": extra["actions"].assign(user=acting)}
        caught = is_refused(graph, shuffled, model, extra_night)
        kept = graph.cypher(EDGES).drop(columns="run").equals(last)
        settled = graph._workspace.settings.keep_runs
    with scratch_graph() as graph:
        is_refused(graph, so_far, model, night)
        fresh = graph.cypher(EDGES).drop(columns="run")

    table = pd.DataFrame(rows).rename_axis("night")
    print(table.iloc[::5].round(2).to_string())
    growth = table.iloc[-1, 2:] / table.iloc[min(settled, nights), 2:]
    print(f"\nGrowth since night {settled}:", growth.astype(float).round(2).to_dict())
    return {
        "no false refusal": not table["refused"].any(),
        "no stale edge": not table["stale"].any(),
        "runs and store grow no faster than the data, within 10%": bool(
            growth[["runs MB", "store MB"]].max() <= 1.1 * growth["actions"]
        ),
        "the transaction log levels off": bool(
            table["log MB"].max() <= 1.25 * table["log MB"][: nights // 2 + 1].max()
        ),
        "the last night equals a fresh load and refresh": last.equals(fresh),
        "a shuffled night is refused, and the answers stay": caught and kept,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--users", type=int, default=600)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    checks = replay(**vars(parser.parse_args()))
    for check, passed in checks.items():
        print("passed" if passed else "FAILED", check)
    sys.exit(not all(checks.values()))
