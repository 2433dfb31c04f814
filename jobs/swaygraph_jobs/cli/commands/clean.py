from typing import Annotated

import typer

from swaygraph_jobs.cli.app import HomeOption, app, open_workspace


@app.command()
def clean(
    forget_opt_outs: Annotated[
        bool,
        typer.Option("--forget-opt-outs", help="Also forget who is excluded, opted out or erased."),
    ] = False,
    home: HomeOption = None,
) -> None:
    """Remove all that the jobs wrote. Your data stays."""
    from swaygraph_jobs.admin.clean import clean
    from swaygraph_jobs.cli.printing import print_rows

    with open_workspace(home) as workspace:
        print_rows(clean(workspace, forget_opt_outs))
