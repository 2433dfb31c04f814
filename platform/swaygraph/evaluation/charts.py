"""A figure for each study's table."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter


def visibility(table: pd.DataFrame) -> Figure:
    figure, axes = _blank("What friends give away", "Share of actions that are visible", "Accuracy")
    band = table["visible"], table["accuracy_low"], table["accuracy_high"]
    axes.plot(table["visible"], table["accuracy"], marker="o", label="Accuracy")
    axes.fill_between(*band, alpha=0.2, label="95% interval")
    axes.axhline(0.5, color="grey", linestyle=":", label="A coin")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return figure


def community_activity(table: pd.DataFrame) -> Figure:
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


def community_size(table: pd.DataFrame) -> Figure:
    title = "Accuracy by community size: r = {correlation:.2f}, p = {p_value:.2g}"
    figure, axes = _blank(title.format(**table.attrs), "Active members", "Accuracy")
    axes.scatter(table["size"], table["accuracy"])
    return figure


def _blank(title: str, across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 4), dpi=150, layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes
