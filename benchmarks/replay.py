"""A month of nights on a small town, with new users, ended ties and actions that arrive late.

python -m benchmarks.replay [--model NAME] [--users 600] [--nights 30] [--seed 0]

It counts refusals, stale edges and the share of edges written, follows the disk, compares the last
night with a fresh load and refresh of the same data, and ends with a night of shuffled input. It
exits 1 if any check fails.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import scratch_graph
from swaygraph.errors import RefusedError
from swaygraph.schema.mapping import RESULT_PROPERTIES
from swaygraph.simulation import simulate_town
from swaygraph.store.publish.tolerance import outdated
from swaygraph_jobs import Swaygraph

Tables = dict[str, pd.DataFrame]
DAY = pd.Timedelta(days=1)
END = pd.Timestamp("2025-06-01", tz="UTC")
LOG_FILE_MB = 8  # the server prunes nothing until its log has filled one file
RESULTS = {
    "influences": "MATCH (a)-[x:INFLUENCES]->(b)",
    "forecasts": "MATCH (a)-[x:LIKELY_TO]->(b)",
    "User": "MATCH (x:User) WITH x, x AS a, x AS b",
    "Item": "MATCH (x:Item) WITH x, x AS a, x AS b",
}
WRITTEN = """MATCH ()-[edge:INFLUENCES|LIKELY_TO]->(), (run:Run {status: 'published'})
    RETURN type(edge) AS kind, avg(CASE WHEN edge.run = run.id THEN 1 ELSE 0 END) AS share"""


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


def stored(graph: Swaygraph) -> Tables:
    """Every published value, but for those that say when it was written, and communities' ids."""
    found = {}
    for name, pattern in RESULTS.items():
        rows = graph.cypher(f"{pattern} RETURN a.id AS a, b.id AS b, properties(x) AS x")
        values = pd.DataFrame(rows.pop("x").tolist(), pd.MultiIndex.from_frame(rows))
        ours = set(RESULT_PROPERTIES.get(name, values)) - {"run", "until", "community"}
        found[name] = values.reindex(columns=sorted(ours)).sort_index()
    return found


def agree(found: Tables, wanted: Tables, exact: bool = False) -> bool:
    return all(
        found[name].index.equals(rows.index) and not outdated(found[name], rows, exact).any()
        for name, rows in wanted.items()
    )


def stale_edges(graph: Swaygraph, friends: pd.DataFrame, night: pd.Timestamp) -> int:
    """Edges that are doubled, missing from a live tie or from the run, or that it does not have."""
    ties = friends.drop_duplicates(["user", "friend"], keep="last")
    live = ties[~(ties["until"] < night) & ~(ties["since"] >= night)]
    wanted = {pair for a, b in live[["user", "friend"]].to_numpy() for pair in ((a, b), (b, a))}
    forecasts = graph.published_run().table("forecasts")[["user", "item"]]
    expected = {"influences": wanted, "forecasts": set(forecasts.itertuples(index=False))}
    found = {name: rows.index for name, rows in stored(graph).items()}
    return sum(len(expected[k] ^ set(found[k])) + found[k].duplicated().sum() for k in expected)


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
    rows, written, so_far = [], [], {}
    with scratch_graph() as graph:
        for night, tables in month:
            so_far = {name: pd.concat([so_far.get(name), new]) for name, new in tables.items()}
            row = {"refused": is_refused(graph, tables, model, night)}
            row |= {"stale": stale_edges(graph, so_far["friends"], night)}
            rows.append(row | {"actions": len(so_far["actions"])} | disk(graph))
            written.append(graph.cypher(WRITTEN).set_index("kind")["share"])
        last = stored(graph)
        acting = np.random.default_rng(seed).permutation(extra["actions"]["user"])
        shuffled = extra | {"actions": extra["actions"].assign(user=acting)}
        caught = is_refused(graph, shuffled, model, extra_night)
        kept = agree(stored(graph), last, exact=True)
        settled = graph._workspace.settings.keep_runs
    with scratch_graph() as graph:
        is_refused(graph, so_far, model, night)
        fresh = stored(graph)

    table = pd.DataFrame(rows).rename_axis("night")
    print(table.iloc[::5].round(2).to_string())
    growth = table.iloc[-1, 2:] / table.iloc[min(settled, nights), 2:]
    print(f"\nGrowth since night {settled}:", growth.astype(float).round(2).to_dict())
    print("Share written on a later night:", pd.DataFrame(written[1:]).mean().round(3).to_dict())
    return {
        "no false refusal": not table["refused"].any(),
        "no stale edge": not table["stale"].any(),
        "runs and store grow no faster than the data, within 10%": bool(
            growth[["runs MB", "store MB"]].max() <= 1.1 * growth["actions"]
        ),
        "the transaction log levels off": bool(
            table["log MB"].max() <= 1.25 * max(LOG_FILE_MB, *table["log MB"][: nights // 2 + 1])
        ),
        "every value is within the tolerance of a fresh load and refresh": agree(last, fresh),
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
