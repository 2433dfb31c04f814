import typer

from swaygraph_jobs.cli.app import (
    Device,
    Format,
    FormatOption,
    HorizonOption,
    app,
    open_workspace,
)
from swaygraph_jobs.cli.printing import print_rows


@app.command()
def explain(
    user: str,
    item: str,
    horizon: HorizonOption = None,
    form: FormatOption = Format.table,
    device: Device = None,
) -> None:
    """Say how much of a forecast comes from each friend, and from the user's own habits."""
    from swaygraph_jobs.scoring.explain import explain

    with open_workspace(device=device) as workspace:
        rows = explain(workspace, user, item, horizon)
    if form == Format.table:
        typer.echo(f"Forecast: {rows.pop('forecast')[0]:.3g}\n")
    print_rows(rows, form)
