"""Figures as files."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from swaygraph_jobs.output.exporting import output_file, require_output

_FORMATS = (".png", ".svg", ".pdf")


def drawing(
    chart: Callable[[pd.DataFrame], Figure], out: str | Path | None
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Checks the file's name now, before the work has taken its time."""
    require_output(out, _FORMATS)

    def draw(table: pd.DataFrame) -> pd.DataFrame:
        if out is not None:
            with output_file(Path(out)) as draft:
                chart(table).savefig(draft)
        return table

    return draw
