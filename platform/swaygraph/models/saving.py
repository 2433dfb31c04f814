"""A model on disk: model.json beside model.npz. Nothing is pickled."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from swaygraph.errors import InputError
from swaygraph.models.base import Model
from swaygraph.models.calibration import Calibration
from swaygraph.models.registry import Recipe
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 1


def save_model(recipe: Recipe, model: Model[Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "model.npz", allow_pickle=False, **model.state)
    fields = {"recipe": asdict(recipe), "calibration": asdict(model.calibration)}
    del fields["recipe"]["device"]
    write_manifest(folder / "model.json", FORMAT, fields)


def load_model(folder: Path, device: str = "cpu") -> tuple[Recipe, Model[Any]]:
    if not (folder / "model.npz").exists():
        raise InputError(
            f"Run {folder.name} has no model: an erasure deletes those that could hold the "
            "erased users. Run `swaygraph refresh`."
        )
    fields = read_manifest(folder / "model.json", FORMAT)
    recipe = Recipe(**fields["recipe"], device=device)
    model = recipe.build()
    model.calibration = Calibration(**{k: tuple(v) for k, v in fields["calibration"].items()})
    with np.load(folder / "model.npz") as arrays:
        model.state = dict(arrays)
    return recipe, model
