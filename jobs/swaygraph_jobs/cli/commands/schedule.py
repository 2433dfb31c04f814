from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import (
    Device,
    HorizonOption,
    Logs,
    app,
    choose_logs,
    open_workspace,
)
from swaygraph_jobs.cli.logs import LogFormat


@app.command()
def schedule(
    cron: Annotated[str | None, typer.Option(help="When to run [default: 0 3 * * *].")] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Like Europe/Rome [default: this machine's].")
    ] = None,
    inbox: Annotated[
        Path | None, typer.Option(help="The watched folder [default: inbox, in the home].")
    ] = None,
    model: Annotated[str | None, typer.Option(help="The model to train.")] = None,
    horizon: HorizonOption = None,
    once: Annotated[bool, typer.Option("--once", help="Run one night now, and exit.")] = False,
    log_format: Logs = None,
    device: Device = None,
) -> None:
    """Every night, load the watched folder's new files and refresh."""
    choose_logs(log_format, LogFormat.json)
    from swaygraph_jobs.nightly.schedule import run_night, schedule

    with open_workspace(
        cron=cron, timezone=timezone, inbox=inbox, model=model, horizon=horizon, device=device
    ) as workspace:
        (run_night if once else schedule)(workspace)
