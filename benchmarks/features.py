"""Every feature, as its command and as its Python call, in an order in which each can run."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from swaygraph.values.simulation import simulate_egos
from swaygraph_jobs import Swaygraph

PAIRS = 100_000


class Feature(NamedTuple):
    name: str
    words: list[str]
    call: Callable[[Swaygraph], object]


def features(tables: dict[str, Path], scratch: Path, model: str | None) -> list[Feature]:
    """The commands are run in `scratch`, where this puts the lists that they read."""
    actions = pd.read_csv(tables["actions"], dtype="str")
    pairs = actions[["user", "item"]].apply(lambda ids: ids.sample(PAIRS, replace=True).to_numpy())
    user, other = pairs["user"].unique()[:2]
    item = _open_item(actions, tables)
    late = actions.sample(frac=0.002).assign(time=actions["time"].max())
    egos = simulate_egos(actions["user"].unique()[:PAIRS].tolist(), periods=4)
    for name, rows in {"pairs": pairs, "late": late, **egos.tables}.items():
        rows.to_csv(scratch / f"{name}.csv", index=False)
    surveys = {name: scratch / f"{name}.csv" for name in egos.tables}

    def flags(files: dict[str, Path]) -> list[str]:
        return [f"--{name}={path}" for name, path in files.items()]

    chosen = [f"--model={model}"] if model else []
    refresh = ["refresh", "--force", *chosen], lambda g: g.refresh(model, force=True)
    listed = {
        "load": (["load", *flags(tables)], lambda g: g.load(**tables)),
        "refresh": refresh,
        "predict": (
            ["predict", "--pairs=pairs.csv", "--out=answers.csv"],
            lambda g: g.predict(scratch / "pairs.csv"),
        ),
        "explain": (["explain", "--", user, item], lambda g: g.explain(user, item)),
        "outlook": (["outlook", "turnout", "--", item], lambda g: g.turnout(item)),
        "audience": (
            ["audience", "--campaign=c", "--holdout=0.1", "--out=list.csv", "--", item],
            lambda g: g.audience(item, campaign="c", holdout=0.1),
        ),
        "campaign": (["campaign", "c"], lambda g: g.campaign("c")),
        "seeds": (["seeds", "-k", "50"], lambda g: g.seeds(50)),
        "export": (["export", "influence", "--out=edges.csv"], Swaygraph.export_influence),
        "report": (["report", "--out=report.html"], lambda g: g.report(scratch / "report.html")),
        "bloom": (["bloom", "--out=bloom.json"], lambda g: g.bloom(scratch / "bloom.json")),
        "doctor": (["doctor"], Swaygraph.doctor),
        "status": (["status"], Swaygraph.status),
        "evaluate": (
            ["evaluate", "--protocol=forecast", "--folds=1", "--models=ic-em"],
            lambda g: g.evaluate("forecast", "ic-em", folds=1),
        ),
        "load-surveys": (["load", *flags(surveys)], lambda g: g.load(**surveys)),
        "values": (["values", "forecast"], Swaygraph.values_forecast),
        "queries": ([], lambda _: None),  # timed one by one, in benchmarks.queries
        "load-a-day": (
            ["load", "--actions=late.csv"],
            lambda g: g.load(actions=scratch / "late.csv"),
        ),
        "refresh-again": refresh,
        "rollback": (["rollback"], Swaygraph.rollback),
        "privacy-export": (["privacy", "export", "--", user], lambda g: g.privacy_export(user)),
        "opt-out": (["privacy", "opt-out", "--", user], lambda g: g.privacy_opt_out(user)),
        "audit": (["privacy", "audit"], Swaygraph.privacy_audit),
        "erase": (["privacy", "erase", "--", other], lambda g: g.privacy_erase(other)),
        "clean": (["clean"], Swaygraph.clean),
        "dump": (["db", "dump", "--out=dump.zip"], lambda g: g.db_dump(scratch / "dump.zip")),
    }
    return [Feature(name, *ways) for name, ways in listed.items()]


def _open_item(actions: pd.DataFrame, tables: dict[str, Path]) -> str:
    """The most done of those that have no end, or else the one that ends last."""
    counts = actions["item"].value_counts()
    items = pd.read_csv(tables["items"], dtype="str") if "items" in tables else pd.DataFrame()
    if "starts_at" not in items:
        return counts.index[0]
    ends = items.set_index("item")["starts_at"].reindex(counts.index)
    return ends.index[ends.isna()][0] if ends.hasnans else ends.sort_values().index[-1]
