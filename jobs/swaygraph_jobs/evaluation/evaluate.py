"""Comparing models, and choosing their settings. Neither writes to the graph."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.evaluation import charts
from swaygraph.evaluation.comparison import WITHOUT_TIES, Entry, compare_models
from swaygraph.evaluation.protocols.base import EvaluationProtocol
from swaygraph.evaluation.protocols.forecast import ForecastFold, ForecastProtocol
from swaygraph.evaluation.protocols.horizon import HorizonProtocol
from swaygraph.evaluation.protocols.next_user import NextProtocol
from swaygraph.evaluation.protocols.paper import PaperProtocol
from swaygraph.evaluation.rival import Rival
from swaygraph.evaluation.tuning import Grid, grid_recipes, search
from swaygraph.models.registry import BASELINES, Recipe, model_class
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.evaluation.snapshots import Data, open_snapshot
from swaygraph_jobs.output.drawing import drawing
from swaygraph_jobs.output.exporting import require_output, write_table
from swaygraph_loaders.lists import read_scores
from swaygraph_loaders.readers.reading import Input

PROTOCOLS: dict[str, type[EvaluationProtocol]] = {
    "paper": PaperProtocol,
    "forecast": ForecastProtocol,
    "horizon": HorizonProtocol,
    "next": NextProtocol,
}
_OWN_MODELS = {"paper": "g-sidl", "horizon": "path", "next": "path"}


def evaluate(
    workspace: Workspace,
    protocol: str = "forecast",
    models: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    folds: int | None = None,
    horizon: times.Duration | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    plot: str | Path | None = None,
    paper_sampling: bool = False,
    cutoff: times.Time | None = None,
    rival: Input | None = None,
    data: Data = None,
) -> pd.DataFrame:
    """A row per model, the cheap baselines included. `out` gets every pair's fold and scores.

    A model's name can carry settings of its own, as in "g-sidl:cell=lstm". `settings` and `preset`
    go to each model that has them. `plot` and `paper_sampling` are for the horizon protocol.
    `rival` has your own user, item and score, made as of `cutoff` or of its column of that name.
    """
    if (cutoff is not None or rival is not None) and protocol != "forecast":
        raise InputError("--cutoff and --rival go with --protocol forecast.")
    if (plot or paper_sampling) and protocol != "horizon":
        raise InputError("--plot and --paper-sampling go with --protocol horizon.")
    require_output(out)
    draw = drawing(charts.plot_horizons, plot)
    named = models.split(",") if isinstance(models, str) else list(models or [])
    named = [name.strip() for name in named] or [_default_model(workspace, protocol)]
    names = [*named, *_protocol_type(protocol).baselines]
    recipes = recipes_of(workspace, names, settings or {}, preset, seed, protocol)
    moment = None if cutoff is None else times.parse_time(cutoff)
    theirs = None if rival is None else Rival(read_scores(rival, workspace.settings), moment)
    cutoffs = theirs.cutoffs if theirs else [] if moment is None else [moment]
    rules = _protocol(workspace, protocol, recipes, data, horizon, seed, paper_sampling, cutoffs)
    # The rival goes first, so that a fault in its ids shows before the long work.
    entries: dict[str, Entry] = {**({"rival": theirs.answer} if theirs else {}), **recipes}
    first = recipes[named[0]]
    if isinstance(rules, ForecastProtocol) and rules.has_ties and first.name not in BASELINES:
        entries[named[0] + WITHOUT_TIES] = partial(ForecastFold.answer_without_ties, recipe=first)
    comparison = compare_models(rules, entries, rules.folds(folds))
    if out is not None:
        write_table(comparison.predictions, Path(out))
    draw(comparison.predictions)
    return comparison.table


def tune(
    workspace: Workspace,
    grid: Grid,
    model: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    protocol: str = "forecast",
    preset: str | None = None,
    horizon: times.Duration | None = None,
    seed: int = 0,
    data: Data = None,
) -> pd.DataFrame:
    """Try every combination of the grid's values on a validation fold. A row each, best first."""
    name = model or _default_model(workspace, protocol)
    recipes = grid_recipes(
        recipes_of(workspace, [name], settings or {}, preset, seed, protocol)[name], grid
    )
    return search(_protocol(workspace, protocol, recipes, data, horizon, seed), recipes)


def recipes_of(
    workspace: Workspace,
    names: Sequence[str],
    settings: Mapping[str, Any],
    preset: str | None,
    seed: int,
    protocol: str = "paper",
) -> dict[str, Recipe]:
    defaults = _protocol_type(protocol).model_settings
    recipes = {}
    for full_name in names:
        name, *assignments = full_name.split(":")
        if not all("=" in assignment for assignment in assignments):
            raise InputError(f"{full_name!r} should look like MODEL or MODEL:KEY=VALUE.")
        kind = model_class(name)
        its_preset = preset if preset in kind.presets else None
        its_settings = {
            # A preset names a published recipe, which the nightly job's settings must not bend.
            **({} if its_preset else workspace.settings.model_settings.get(name, {})),
            **defaults.get(name, {}),
            **{key: settings[key] for key in settings.keys() & kind.config_type.model_fields},
            **dict(assignment.split("=", 1) for assignment in assignments),
        }
        recipes[full_name] = Recipe.of(
            name, its_settings, its_preset, seed, workspace.settings.device
        )

    known = {key for recipe in recipes.values() for key in recipe.settings}
    if unused := settings.keys() - known:
        theirs = ", ".join(sorted(known)) or "none"
        raise InputError(f"No model here has the setting {min(unused)!r}. They have: {theirs}.")
    if preset and not any(preset in model_class(r.name).presets for r in recipes.values()):
        raise InputError(f"No model here has the preset {preset!r}.")
    return recipes


def _protocol_type(name: str) -> type[EvaluationProtocol]:
    if name not in PROTOCOLS:
        raise InputError(f"There is no protocol {name!r}. There are: {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]


def _default_model(workspace: Workspace, protocol: str) -> str:
    return _OWN_MODELS.get(protocol, workspace.settings.model)


def _protocol(
    workspace: Workspace,
    name: str,
    recipes: Mapping[str, Recipe],
    data: Data,
    horizon: times.Duration | None,
    seed: int,
    paper_sampling: bool = False,
    cutoffs: Sequence[int] = (),
) -> EvaluationProtocol:
    """Every mistake in the arguments is refused before any data is read."""
    for recipe in recipes.values():
        PROTOCOLS[name].check(recipe)
    if horizon is not None and name in ("paper", "next"):
        raise InputError(f"The {name} protocol has no horizon. Use --protocol forecast.")
    length = times.parse_duration(horizon or workspace.settings.horizon)
    snapshot = open_snapshot(workspace, data)
    match name:
        case "paper":
            return PaperProtocol(snapshot, seed)
        case "horizon":
            return HorizonProtocol(snapshot, length, seed, paper_sampling)
        case "next":
            return NextProtocol(snapshot, length, seed)
    return ForecastProtocol(snapshot, length, seed, cutoffs)
