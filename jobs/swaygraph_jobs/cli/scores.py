"""An evaluation on stdout."""

import pandas as pd

from swaygraph.evaluation.protocols.forecast import GROUPS
from swaygraph.evaluation.protocols.horizon import HORIZONS
from swaygraph_jobs.cli.printing import print_json, print_rows

_TITLES = {
    **dict(zip(GROUPS, ("No active friend", "Items with no actions yet"), strict=True)),
    HORIZONS["variable"]: "Variable horizons",
    HORIZONS["actual"]: "Actual-time horizons",
}


def print_scores(table: pd.DataFrame, as_json: bool) -> None:
    """A table for each group of pairs, with each interval beside its figure."""
    figures = table.set_index("model")
    if as_json:
        print_json({model: row.dropna().to_dict() for model, row in figures.iterrows()})
        return
    for name in [name.removesuffix("_low") for name in figures if name.endswith("_low")]:
        ends = zip(figures[name], *map(figures.pop, (f"{name}_low", f"{name}_high")), strict=True)
        figures[name] = ["{:#.3g} [{:#.3g}, {:#.3g}]".format(*three) for three in ends]
    figures["fit_seconds"] = figures["fit_seconds"].round(2)
    print_rows(figures.loc[:, ~figures.columns.str.startswith(tuple(_TITLES))].reset_index())
    for prefix, title in _TITLES.items():
        group = figures.loc[:, figures.columns.str.startswith(prefix)]
        if len(group.columns):
            print(f"\n{title}")
            print_rows(group.set_axis(group.columns.str.removeprefix(prefix), axis=1).reset_index())
