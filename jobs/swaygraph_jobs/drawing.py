"""Figures as files."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from swaygraph.errors import InputError
from swaygraph_jobs.exporting import output_file

_FORMATS = (".png", ".svg", ".pdf")


def drawing(
    chart: Callable[[pd.DataFrame], Figure], out: str | Path | None
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Checks the file's name now, before the work has taken its time."""
    if out is not None and Path(out).suffix.lower() not in _FORMATS:
        raise InputError(f"{out}: a figure's name must end in one of {', '.join(_FORMATS)}.")

    def draw(table: pd.DataFrame) -> pd.DataFrame:
        if out is not None:
            with output_file(Path(out)) as draft:
                chart(table).savefig(draft)
        return table

    return draw
