"""Tomorrow's concert: forecasts for events that nobody has answered yet, on the meetup set.

python -m benchmarks.new_events [QUANTILE...]

At cutoffs at these quantiles of the yeses' times, `sway` is fitted on the past and scores every
known user for every event that has no answer and starts within 30 days. The rival is the user's
recent activity times their share of the event's category, at its best of four time scales.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.harness import data_set
from swaygraph.models.registry import Recipe
from swaygraph.times import DAY
from swaygraph_loaders.frames import snapshot_of

DAYS = 30


def compare(answers: pd.DataFrame, items: pd.DataFrame, cutoff: pd.Timestamp) -> dict[str, float]:
    past, yes = answers[answers["time"] < cutoff], answers[answers["status"] == "yes"]
    soon = items["starts_at"].between(cutoff, cutoff + pd.Timedelta(days=DAYS), "right")
    new = items.loc[soon & ~items["item"].isin(past["item"]), ["item", "category"]]
    pairs = past[["user"]].drop_duplicates().merge(new, how="cross")
    label = pairs.merge(yes, how="left")["time"].notna()

    snapshot = snapshot_of(actions=past, items=items, as_of=cutoff)
    model = Recipe.of("sway").fit(snapshot, DAYS * DAY)
    scores = {"sway": model.forecaster(snapshot).predict(pairs, DAYS * DAY)}
    did = yes[yes["time"] < cutoff].merge(items)
    shares = did.groupby("user")["category"].value_counts(normalize=True).reset_index()
    share = pairs.merge(shares, how="left")["proportion"].fillna(0)
    for scale in (30, 90, 180, 365):
        weight = np.exp((did["time"] - cutoff) / pd.Timedelta(days=scale))
        activity = pairs["user"].map(weight.groupby(did["user"]).sum()).fillna(0)
        scores[f"rival, {scale} days"] = activity * share
    figures = {name: average_precision_score(label, score) for name, score in scores.items()}
    return {"events": len(new), "adopters": label.sum(), **figures}


if __name__ == "__main__":
    files = data_set("meetup")
    answers = pd.read_csv(files["actions"], parse_dates=["time"])
    items = pd.read_csv(files["items"], parse_dates=["starts_at"])
    quantiles = list(map(float, sys.argv[1:])) or [0.7, 0.75, 0.8, 0.85, 0.9]
    cutoffs = answers.query("status == 'yes'")["time"].quantile(quantiles).dt.floor("D")
    table = pd.DataFrame({f"{c:%F}": compare(answers, items, c) for c in cutoffs}).T
    table.loc["mean"] = table.mean()
    print("Average precision", table.round(3).to_string(), sep="\n")
