"""The comparison tables of docs/sidl.md, as Markdown.

python -m benchmarks.comparison
"""

import pandas as pd

from benchmarks.harness import data_set, scratch_graph

FOLDS = {"gowalla": None, "foursquare-nyc": 1, "foursquare-kuala-lumpur": 1}
MODELS = "g-sidl,g-sidl:cell=lstm,g-sidl:cell=gru,l-sidl,ic-sidl,cc-sidl,ifc-sidl,lt,ic-em"
CELLS = {
    "paper": "{accuracy:.3f} ±{accuracy_reach:.3f} / {auc:.3f} / {fit_seconds:.1f}",
    "forecast": "{exposed_auc:.3f} ±{exposed_auc_reach:.3f} / {exposed_average_precision:.4f} / "
    "{fit_seconds:.1f}",
}


def cells(table: pd.DataFrame, protocol: str) -> pd.Series:
    """Each interval is given as half of its width."""
    for name in {"accuracy", "exposed_auc"} & set(table):
        table[f"{name}_reach"] = (table[f"{name}_high"] - table[f"{name}_low"]) / 2
    return table.set_index("model").apply(CELLS[protocol].format_map, axis=1)


if __name__ == "__main__":
    with scratch_graph() as graph:
        for protocol in CELLS:
            columns = {
                name: cells(
                    graph.evaluate(protocol, MODELS, folds=n, data=data_set(name)), protocol
                )
                for name, n in FOLDS.items()
            }
            print(f"\n| `{protocol}` | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
            for model, *row in pd.DataFrame(columns).itertuples():
                print(f"| `{model}` | {' | '.join(row)} |", flush=True)
