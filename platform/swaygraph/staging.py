"""A load is saved whole before it is applied, so that an interrupted one can be finished."""

from pathlib import Path

import pandas as pd

from swaygraph.files import atomically
from swaygraph.manifests import read_manifest, write_manifest
from swaygraph.tables import Tables

FORMAT = 1


def stage(tables: Tables, folder: Path) -> None:
    with atomically(folder) as draft:
        draft.mkdir()
        for name, rows in tables.items():
            rows.to_parquet(draft / f"{name}.parquet", index=False)
        write_manifest(draft / "load.json", FORMAT, {"tables": list(tables)})


def staged(folder: Path) -> Tables:
    names = read_manifest(folder / "load.json", FORMAT)["tables"]
    return {name: pd.read_parquet(folder / f"{name}.parquet") for name in names}
