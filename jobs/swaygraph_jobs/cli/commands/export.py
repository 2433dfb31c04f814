from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Out, app, open_workspace

export = typer.Typer(no_args_is_help=True, help="Write published answers to a file.")
app.add_typer(export, name="export")


@export.command()
def influence(out: Out) -> None:
    """Every INFLUENCES edge: source, target, probability and the evidence."""
    from swaygraph_jobs.output.answers import export_influence
    from swaygraph_jobs.output.exporting import require_output, write_table

    require_output(out)
    with open_workspace() as workspace:
        write_table(export_influence(workspace), out)


@export.command()
def forecasts(
    out: Out,
    top: Annotated[int, typer.Option(metavar="K", help="Items for each user, up to 10.")] = 10,
    everyone: Annotated[
        bool, typer.Option("--all", help="Also list the users who are not contactable.")
    ] = False,
) -> None:
    """A digest of each user's likeliest items: user, rank, item and probability."""
    from swaygraph_jobs.output.answers import export_forecasts
    from swaygraph_jobs.output.exporting import require_output, write_table

    require_output(out)
    with open_workspace() as workspace:
        write_table(export_forecasts(workspace, top, contactable_only=not everyone), out)
