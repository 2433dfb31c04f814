"""The SIDL paper's side studies. Each returns its table, and draws its figure into `out`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation import charts, studies
from swaygraph.evaluation.protocols.paper import PaperProtocol
from swaygraph.models.registry import Recipe
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.evaluation.evaluate import recipes_of
from swaygraph_jobs.evaluation.snapshots import Data, open_snapshot
from swaygraph_jobs.output.drawing import drawing

_SEE_ONLY_INPUTS = ("g-sidl", "l-sidl", "ic-sidl", "ifc-sidl", "friend-count")


def study_visibility(
    workspace: Workspace,
    model: str = "g-sidl",
    settings: Mapping[str, Any] | None = None,
    *,
    folds: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    data: Data = None,
) -> pd.DataFrame:
    """Accuracy against the share of friends' activity that is visible."""
    recipe, draw = _recipe(workspace, model, settings, seed), drawing(charts.plot_visibility, out)
    if recipe.name not in _SEE_ONLY_INPUTS:
        raise InputError(f"{model} also reads the actions that this study hides. Use g-sidl.")
    return draw(studies.visibility(open_snapshot(workspace, data), recipe, folds))


def study_activity(
    workspace: Workspace, *, out: str | Path | None = None, data: Data = None
) -> pd.DataFrame:
    """Activity within communities and between them."""
    draw = drawing(charts.plot_activity, out)
    return draw(studies.community_activity(open_snapshot(workspace, data)))


def study_size(
    workspace: Workspace,
    model: str = "ifc-sidl",
    settings: Mapping[str, Any] | None = None,
    *,
    folds: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    data: Data = None,
) -> pd.DataFrame:
    """Accuracy against community size."""
    recipe, draw = _recipe(workspace, model, settings, seed), drawing(charts.plot_size, out)
    return draw(studies.community_size(open_snapshot(workspace, data), recipe, folds))


def _recipe(
    workspace: Workspace, model: str, settings: Mapping[str, Any] | None, seed: int
) -> Recipe:
    recipe = recipes_of(workspace, [model], settings or {}, None, seed)[model]
    PaperProtocol.check(recipe)
    return recipe
