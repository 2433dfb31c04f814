"""A model on disk: model.json beside model.npz. Nothing is pickled."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from swaygraph.errors import InputError
from swaygraph.models.base import Model
from swaygraph.models.calibration import Calibration
from swaygraph.models.registry import Recipe
from swaygraph.schema.layout import InRun
from swaygraph.utils.files import atomically
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 2


def save_model(recipe: Recipe, model: Model[Any], folder: Path) -> None:
    """The arrays go last: until then a model that this replaces is still seen to be outdated."""
    fields = {"recipe": asdict(recipe), "calibration": asdict(model.calibration)}
    del fields["recipe"]["device"]
    with atomically(folder / InRun.RECIPE) as draft:
        write_manifest(draft, FORMAT, fields)
    with atomically(folder / InRun.WEIGHTS) as draft:
        np.savez(draft, allow_pickle=False, **model.state)


def load_model(folder: Path, device: str = "cpu") -> tuple[Recipe, Model[Any]]:
    if not (folder / InRun.WEIGHTS).exists():
        raise InputError(
            f"Run {folder.name} has no model: an erasure deletes those that could hold the "
            "erased users. Run `swaygraph refresh`."
        )
    fields = read_manifest(folder / InRun.RECIPE, FORMAT)
    recipe = Recipe(**fields["recipe"], device=device)
    model = recipe.build()
    found = fields["calibration"]
    lines = {name: tuple(found.pop(name)) for name in ("unexposed", "exposed")}
    model.calibration = Calibration(**found | lines)
    with np.load(folder / InRun.WEIGHTS) as arrays:
        model.state = dict(arrays)
    return recipe, model
