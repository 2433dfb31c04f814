"""Grid search, on a validation fold."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation.comparison import compare_models
from swaygraph.evaluation.protocols.base import EvaluationProtocol
from swaygraph.models.registry import Recipe

Grid = Mapping[str, Sequence[Any]]


def grid_recipes(base: Recipe, grid: Grid) -> dict[str, Recipe]:
    """Every combination, named as `evaluate` takes it: g-sidl:epochs=4:dropout=0."""
    if not grid or not all(len(values) and not isinstance(values, str) for values in grid.values()):
        raise InputError("Give some settings a list of values to try, like --grid epochs=2,4,8.")
    recipes = {}
    for values in product(*grid.values()):
        changes = dict(zip(grid, values, strict=True))
        name = ":".join([base.name, *(f"{key}={_spelt(value)}" for key, value in changes.items())])
        recipes[name] = Recipe.of(
            base.name, base.settings | changes, seed=base.seed, device=base.device
        )
    return recipes


def search(protocol: EvaluationProtocol, recipes: Mapping[str, Recipe]) -> pd.DataFrame:
    """A row per recipe, best first."""
    table = compare_models(protocol, recipes, [protocol.validation()]).table
    return table.sort_values(protocol.headline, ascending=False, kind="stable", ignore_index=True)


def _spelt(value: Any) -> str:
    return "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
