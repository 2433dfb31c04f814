from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Home, Horizon, Out, app, open_workspace


@app.command()
def predict(
    pairs: Annotated[Path, typer.Option(help="A CSV file with the columns user and item.")],
    out: Out,
    horizon: Horizon = None,
    home: Home = None,
) -> None:
    """Give the chance that each user does each item."""
    from swaygraph_jobs.exporting import write_table
    from swaygraph_jobs.predict import predict

    with open_workspace(home) as workspace:
        write_table(predict(workspace, pairs, horizon), out)
