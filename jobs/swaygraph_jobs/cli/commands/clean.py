from typing import Annotated

import typer

from swaygraph_jobs.cli.app import app, open_workspace
from swaygraph_jobs.cli.printing import print_rows


@app.command()
def clean(
    forget_opt_outs: Annotated[
        bool,
        typer.Option("--forget-opt-outs", help="Also forget who is excluded, opted out or erased."),
    ] = False,
) -> None:
    """Remove all that the jobs wrote. Your data stays."""
    from swaygraph_jobs.admin.clean import clean

    with open_workspace() as workspace:
        print_rows(clean(workspace, forget_opt_outs))
