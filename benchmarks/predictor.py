"""How quickly a published run answers, and how well after a week without a refresh.

python -m benchmarks.predictor prepare HOME --tables FOLDER [--checkout OTHER]
python -m benchmarks.predictor commands HOME [--checkout OTHER]
python -m benchmarks.predictor latency|clients HOME
python -m benchmarks.predictor week HOME --tables FOLDER

`prepare` refreshes 37 days before the end of the tables' actions, and then loads one more week.
With --checkout, the commands are those of another version's source.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import seconds, tables_in
from swaygraph.evaluation.metrics import forecast_metrics
from swaygraph.history.sampling import sample_outcomes
from swaygraph.models.saving import load_model
from swaygraph.snapshot import Snapshot
from swaygraph.store.read.extract import GraphSource
from swaygraph_jobs import Swaygraph
from swaygraph_loaders.frames import snapshot_of

Pair = tuple[str, str]
_ROOTS = ("platform", "cypher", "loaders", "jobs")


def prepare(home: Path, tables: Path, checkout: Path | None) -> None:
    files = tables_in(tables)
    actions = pd.read_csv(files.pop("actions"), dtype={"user": "str", "item": "str"})
    when = pd.to_datetime(actions["time"], unit="s" if actions["time"].dtype.kind in "if" else None)
    days_left = (when.max() - when) / pd.Timedelta(days=1)
    with tempfile.TemporaryDirectory() as scratch:
        past, week = Path(scratch, "past.csv"), Path(scratch, "week.csv")
        actions[days_left > 37].to_csv(past, index=False)
        actions[days_left.between(30, 37)].to_csv(week, index=False)
        others = [f"--{name}={path}" for name, path in files.items()]
        for words in (
            ["load", f"--actions={past}", *others],
            ["refresh"],
            ["load", "--actions", week],
        ):
            print(words[0], _timed(home, checkout, *words), flush=True)


def commands(home: Path, checkout: Path | None) -> None:
    """The median of three, after one that warms the caches."""
    with tempfile.TemporaryDirectory() as scratch:
        pairs, out = Path(scratch, "pairs.csv"), f"--out={scratch}/out.csv"
        user, item = _stored_pairs(home, 1)[0]
        pairs.write_text(f"user,item\n{user},{item}\n")
        for words in (
            ["predict", "--pairs", pairs, out],
            ["explain", user, item],
            ["audience", item, out],
        ):
            runs = [_timed(home, checkout, *words) for _ in range(4)]
            print(words[0], pd.DataFrame(runs[1:]).median().round(2).to_dict(), flush=True)


def latency(home: Path) -> None:
    pairs = _stored_pairs(home, 3_000)
    with Swaygraph(home) as graph:
        _percentiles("predict, in Python", lambda pair: graph.predict([pair]), pairs)
        _percentiles("explain, in Python", lambda pair: graph.explain(*pair), pairs)
    with _serving(home) as connect:
        post = connect()
        _percentiles("predict, over HTTP", lambda p: post("predict", pairs=[_named(p)]), pairs)
        _percentiles("explain, over HTTP", lambda p: post("explain", **_named(p)), pairs)
        _percentiles("top items, over HTTP", lambda p: post("top-items", user=p[0]), pairs[:300])


def clients(home: Path) -> None:
    """Eight clients from before a refresh until a minute after it has published."""
    pairs, stop = _stored_pairs(home, 3_000), [np.inf]
    with _serving(home) as connect:

        def client(number: int) -> Counter[tuple[int, str]]:
            post, seen, rng = connect(), Counter(), np.random.default_rng(number)
            while time.monotonic() < stop[0]:
                status, body = post("predict", pairs=[_named(pairs[rng.integers(len(pairs))])])
                seen[status, body[0]["as_of"] if status == 200 else str(body)] += 1
            return seen

        with ThreadPoolExecutor(8) as pool:
            counts = pool.map(client, range(8))
            try:
                print("refresh", _timed(home, None, "refresh"))
            finally:
                stop[0] = time.monotonic() + 60
            print("answers by status and time", dict(sum(counts, Counter())))


def week(home: Path, tables: Path) -> None:
    """On the 30 days after the week. Afresh is the same model, with every feature made anew."""
    with Swaygraph(home) as graph:
        run = graph.published_run()
        now = Snapshot(GraphSource(graph._workspace.connection))
        history, later = now.history(), snapshot_of(**tables_in(tables)).history()
        outcomes = sample_outcomes(history, later, run.horizon, 400_000)
        users, items = history.users.index, history.items.index
        asked = pd.DataFrame(
            {"user": users[outcomes.pairs.user], "item": items[outcomes.pairs.item]}
        )
        chances = {
            "afresh": load_model(run.folder)[1].forecaster(now).predict(asked, run.horizon),
            "the predictor": graph.predict(asked)["probability"].to_numpy(),
            "as of the run": graph.predict(asked, as_of="run")["probability"].to_numpy(),
        }
    rows = {n: forecast_metrics(outcomes.label, c, outcomes.weight) for n, c in chances.items()}
    print(pd.DataFrame(rows).T.to_string())


def _argv(home: Path, *words: object) -> list[str]:
    return [sys.executable, "-m", "swaygraph_jobs", f"--home={home}", *map(str, words)]


def _timed(home: Path, checkout: Path | None, *words: object) -> dict[str, float]:
    source = {"PYTHONPATH": os.pathsep.join(str(checkout / r) for r in _ROOTS)} if checkout else {}
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        child = subprocess.Popen(
            _argv(home, *words), env=os.environ | source, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        taken = time.perf_counter() - began
        if status:
            output.seek(0)
            raise SystemExit(output.read())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": taken, "peak GiB": peak / 2**30}


def _stored_pairs(home: Path, count: int) -> list[Pair]:
    """From among the stored forecasts, which favour popular items and pairs with friends."""
    parts = sorted(max(home.glob("graphs/*/runs/*/forecasts")).iterdir())
    rows = pd.concat(map(pd.read_parquet, parts[:: len(parts) // 10 + 1]))
    return list(rows.sample(count, random_state=0)[["user", "item"]].itertuples(False, None))


def _named(pair: Pair) -> dict[str, str]:
    return {"user": pair[0], "item": pair[1]}


def _percentiles(what: str, ask: Callable[[Pair], object], pairs: list[Pair]) -> None:
    """The first third warms Neo4j up."""
    taken = [1000 * seconds(partial(ask, pair)) for pair in pairs][len(pairs) // 3 :]
    print(
        "{}: median {:.1f} ms, 99th percentile {:.1f} ms".format(
            what, *np.percentile(taken, [50, 99])
        ),
        flush=True,
    )


@contextmanager
def _serving(home: Path) -> Iterator[Callable[[], Callable[..., tuple[int, list]]]]:
    with subprocess.Popen(
        _argv(home, "serve", "--port=0"), stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            port = next(
                int(m[1]) for line in server.stderr if (m := re.search(r":(\d+), with", line))
            )
            token = (home / "serve.token").read_text()
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

            def post(connection: HTTPConnection, route: str, **body: object) -> tuple[int, list]:
                connection.request("POST", f"/{route}", json.dumps(body).encode(), headers)
                answer = connection.getresponse()
                return answer.status, json.load(answer)

            yield lambda: partial(post, HTTPConnection("127.0.0.1", port))
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["prepare", "commands", "latency", "clients", "week"])
    parser.add_argument("home", type=Path)
    parser.add_argument("--tables", type=Path)
    parser.add_argument("--checkout", type=Path)
    given = parser.parse_args()
    {
        "prepare": partial(prepare, given.home, given.tables, given.checkout),
        "commands": partial(commands, given.home, given.checkout),
        "latency": partial(latency, given.home),
        "clients": partial(clients, given.home),
        "week": partial(week, given.home, given.tables),
    }[given.part]()
