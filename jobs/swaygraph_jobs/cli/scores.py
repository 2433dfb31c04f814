"""An evaluation on stdout."""

from itertools import chain

import pandas as pd

from swaygraph.evaluation.comparison import FRIENDS_ADD
from swaygraph.evaluation.protocols.forecast import GROUPS
from swaygraph.evaluation.protocols.horizon import HORIZONS
from swaygraph_jobs.cli.printing import print_json, print_rows

_GROUP_TITLES = ("Pairs with an active friend", "No active friend", "Items with no actions yet")
_TITLES = {
    **dict(zip(GROUPS, _GROUP_TITLES, strict=True)),
    HORIZONS["variable"]: "Variable horizons",
    HORIZONS["actual"]: "Actual-time horizons",
}
# The figures that rest on something other than pairs, by how their names begin.
_APART = {
    "Each user's top ten, from the whole open catalogue": ("recall@10", "ndcg@10", "users"),
    "Turnout": ("turnout_", "events"),
}
_COUNTS = {"adopters": "first actions", "users": "users who acted", "events": "events"}
_GAINS = {"average_precision": "average precision", "ndcg@10": "NDCG@10"}


def print_scores(table: pd.DataFrame, as_json: bool) -> None:
    """A table for each group of pairs, with each interval beside its figure."""
    figures = table.set_index("model")
    if as_json:
        print_json({model: row.dropna().to_dict() for model, row in figures.iterrows()})
        return
    figures["fit_seconds"] = figures.pop("fit_seconds").round(2)
    others = (*_TITLES, FRIENDS_ADD, *chain(*_APART.values()))
    first = figures.loc[:, ~figures.columns.str.startswith(others)]
    _print_group("All pairs" if "adopters" in first else "", first)
    for title, names in _APART.items():
        _print_group(f"\n{title}", figures.loc[:, figures.columns.str.startswith(names)])
    for model, gains in _prefixed(figures, FRIENDS_ADD).dropna(how="all").iterrows():
        said = (
            f"{word} by {_with_interval(gains, name, '+.0%')}"
            for name, word in _GAINS.items()
            if name in gains
        )
        print(f"\nKnowing friends changes {model}'s {' and its '.join(said)}.")
    for prefix, title in _TITLES.items():
        group = _prefixed(figures, prefix)
        if not group.equals(first.filter(group.columns)):  # as with no ties, and no active friend
            _print_group(f"\n{title}", group)


def _prefixed(figures: pd.DataFrame, prefix: str) -> pd.DataFrame:
    group = figures.loc[:, figures.columns.str.startswith(prefix)]
    return group.set_axis(group.columns.str.removeprefix(prefix), axis=1)


def _print_group(title: str, figures: pd.DataFrame) -> None:
    """The counts are the same for every model, so they go in the title."""
    if figures.empty:
        return
    if title:
        counts = (
            f"{figures[name].max():,.0f} {of}" for name, of in _COUNTS.items() if name in figures
        )
        print(title, *counts, sep=": ")
    shown = figures.drop(columns=list(_COUNTS), errors="ignore").dropna(how="all")
    for name in [name.removesuffix("_low") for name in shown if name.endswith("_low")]:
        shown[name] = shown.apply(_with_interval, axis=1, args=(name, "#.3g"))
    print_rows(shown.loc[:, ~shown.columns.str.endswith(("_low", "_high"))].reset_index())


def _with_interval(row: pd.Series, name: str, form: str) -> str:
    return f"{row[name]:{form}} [{row[f'{name}_low']:{form}}, {row[f'{name}_high']:{form}}]"
