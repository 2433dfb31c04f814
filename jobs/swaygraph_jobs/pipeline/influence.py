"""A refresh's figures about influence as a whole: the placebo, and what word of mouth is worth."""

from dataclasses import replace

import pandas as pd

from swaygraph.evaluation.shuffle import run_shuffle_test
from swaygraph.models.base import Forecaster
from swaygraph.models.registry import Recipe
from swaygraph.runs.artifact import Run
from swaygraph.scoring.word_of_mouth import word_of_mouth
from swaygraph.snapshot import Snapshot
from swaygraph.utils.progress import log


def weigh_influence(
    run: Run, recipe: Recipe, snapshot: Snapshot, forecaster: Forecaster
) -> tuple[Run, pd.DataFrame, pd.DataFrame]:
    """The run with those figures, and the properties that its users and its items gain, by id."""
    history = snapshot.history()
    users, items = pd.DataFrame(index=history.users.index), pd.DataFrame(index=history.items.index)
    if not history.live.any():
        return run, users, items
    log.info("Looking for influence, beside a placebo")
    credit, fast_follows = forecaster.credit(), recipe.settings.get("fast_follows", "auto")
    placebo = run_shuffle_test(snapshot, recipe.seed, 1, fast_follows, credit)
    log.info("%s", placebo.verdict)
    figures = {
        "influence_share": placebo.share,
        "placebo_share": placebo.shuffled_share,
        "together_share": placebo.together_share,
        "mean_probability": placebo.mean_probability,
        "sign_of_influence": float(placebo.sign_of_influence),
    }
    run = replace(run, placebo=figures, verdict=placebo.verdict)
    if credit is None:
        return run, users, items
    shares, users, items = word_of_mouth(credit, run.horizon, placebo.spurious_share)
    if run.withheld:  # it is a forecast
        del users["networkValue"]
    return replace(run, word_of_mouth=shares.to_dict("list")), users, items
