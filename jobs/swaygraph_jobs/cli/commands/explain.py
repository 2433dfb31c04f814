import typer

from swaygraph_jobs.cli.app import (
    AnswerAsOf,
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
    as_of: AnswerAsOf = None,
    device: Device = None,
) -> None:
    """Say how much of a forecast comes from each friend, and from the user's own habits."""
    from swaygraph_jobs.scoring.explain import explain

    with open_workspace(device=device) as workspace:
        rows = explain(workspace, user, item, horizon, as_of)
    if form == Format.table:
        forecast, note, moment = (rows.pop(name) for name in ("forecast", "note", "as_of"))
        why = "" if note.isna().all() else f" ({note[0]})"
        typer.echo(f"Forecast: {forecast[0]:.3g}{why}, as of {moment[0]:%Y-%m-%dT%H:%M:%SZ}\n")
    print_rows(rows, form)
