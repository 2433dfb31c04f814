"""A figure for each study's table, and for the horizon protocol."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter


def plot_visibility(table: pd.DataFrame) -> Figure:
    figure, axes = _blank("What friends give away", "Share of actions that are visible", "Accuracy")
    band = table["visible"], table["accuracy_low"], table["accuracy_high"]
    axes.plot(table["visible"], table["accuracy"], marker="o", label="Accuracy")
    axes.fill_between(*band, alpha=0.2, label="95% interval")
    axes.axhline(0.5, color="grey", linestyle=":", label="A coin")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure


def plot_activity(table: pd.DataFrame) -> Figure:
    title = "Who else does what a community's members do"
    figure, axes = _blank(title, "Members", "Mean share of people who did the item")
    for column, marker, label in (
        ("within", "o", "Within the community"),
        ("with_neighbours", "s", "With the communities tied to it"),
        ("neighbours", "^", "In those communities alone"),
    ):
        axes.scatter(table["size"], table[column], marker=marker, alpha=0.7, label=label)
    axes.set(xscale="log", yscale="log")
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.legend(frameon=False)
    return figure


def plot_size(table: pd.DataFrame) -> Figure:
    title = "Accuracy by community size: r = {correlation:.2f}, p = {p_value:.2g}"
    figure, axes = _blank(title.format(**table.attrs), "Active members", "Accuracy")
    axes.scatter(table["size"], table["accuracy"])
    return figure


def plot_horizons(predictions: pd.DataFrame) -> Figure:
    """ROC above and F-measure below, for each kind of horizon. Scores follow `weight`."""
    from sklearn.metrics import precision_recall_curve, roc_curve

    kinds = predictions.groupby("horizon", sort=False)
    figure = Figure(figsize=(4 * kinds.ngroups, 7), dpi=120, layout="constrained")
    grid = figure.subplots(2, kinds.ngroups, squeeze=False)
    for (kind, rows), roc, measure in zip(kinds, *grid, strict=True):
        for model, score in rows.loc[:, "weight":].iloc[:, 1:].items():
            roc.plot(*roc_curve(rows["label"], score)[:2], label=model)
            precision, recall, threshold = precision_recall_curve(rows["label"], score)
            measure.plot(threshold, (2 * precision * recall / (precision + recall + 1e-12))[:-1])
        roc.plot([0, 1], [0, 1], color="grey", linestyle=":")
        roc.set(title=f"{kind} horizon", xlabel="False positive rate", ylabel="True positive rate")
        measure.set(xlabel="Threshold", ylabel="F-measure", xlim=(0, 1), ylim=(0, 1))
    grid[0, 0].legend(frameon=False, loc="lower right")
    return figure


def _blank(title: str, across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 4), dpi=150, layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes
