"""The horizon and next protocols on the twitter and android sets, as Markdown tables.

python -m benchmarks.cascades
"""

import pandas as pd

from benchmarks.harness import data_set, scratch_graph

MODELS = {
    "horizon": ["path", "path:memory=false", "cox", "sf", "sway"],
    "next": ["path"],
}
FIGURES = {
    "horizon": ["auc", "variable_auc", "actual_auc"],
    "next": ["hits@10", "hits@50", "hits@100", "map@10"],
}


def cell(row: pd.Series, names: list[str]) -> str:
    first, *others = (f"{100 * row[name]:.1f}" for name in names)
    half = 100 * (row[f"{names[0]}_high"] - row[f"{names[0]}_low"]) / 2
    return " / ".join([f"{first} ±{half:.1f}", *others])


if __name__ == "__main__":
    with scratch_graph() as graph:
        for protocol, names in FIGURES.items():
            columns = {
                name: graph.evaluate(protocol, MODELS[protocol], data=data_set(name))
                .set_index("model")
                .apply(cell, axis=1, names=names)
                for name in ("twitter", "android")
            }
            print(f"\n| `{protocol}` | {' | '.join(columns)} |\n|---|---|---|")
            for model, cells in pd.DataFrame(columns).iterrows():
                print(f"| `{model}` | {' | '.join(cells)} |", flush=True)
