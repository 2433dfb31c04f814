from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import AnswerAsOf, Device, HorizonOption, Out, app, open_workspace


@app.command()
def predict(
    pairs: Annotated[Path, typer.Option(help="A CSV file with the columns user and item.")],
    out: Out,
    horizon: HorizonOption = None,
    as_of: AnswerAsOf = None,
    device: Device = None,
) -> None:
    """Give the chance that each user does each item."""
    from swaygraph_jobs.output.exporting import require_output, write_table
    from swaygraph_jobs.scoring.predict import predict

    require_output(out, reading=[pairs])
    with open_workspace(device=device) as workspace:
        write_table(predict(workspace, pairs, horizon, as_of), out)
