"""Trajectories as figures."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from swaygraph.utils.palette import COLOURS

_ACROSS = 3
MOST_DIMENSIONS = 24


def trajectories(rows: pd.DataFrame) -> Figure:
    """A panel per dimension, and a line per value of the first column. Forecasts are dashed."""
    who = rows.columns[0]
    colours = {name: COLOURS[at % len(COLOURS)] for at, name in enumerate(rows[who].unique())}
    dimensions = list(rows.groupby("dimension"))[:MOST_DIMENSIONS]
    across, down = min(len(dimensions), _ACROSS), -(-len(dimensions) // _ACROSS)
    figure = Figure(figsize=(4 * across + 1.5, 2.8 * down), dpi=130, layout="constrained")
    handles = {}
    for place, (dimension, panel) in enumerate(dimensions, 1):
        axes = figure.add_subplot(down, across, place)
        # Users' text must not be read as mathematics.
        axes.set_title(dimension, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        for name, line in panel.groupby(who, sort=False):
            draw = partial(axes.plot, "period", "value", color=colours[name], marker="o", ms=4)
            if line["forecast"].any():
                draw(data=line[-2:], ls="--", mfc="white")
            (handles[name],) = draw(data=line[~line["forecast"]])
        axes.tick_params("x", labelrotation=45)
    labels = [f"{who} {name}" for name in handles]
    legend = figure.legend(handles.values(), labels, loc="outside right upper", frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    return figure
