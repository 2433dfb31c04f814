from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Device, app, open_workspace
from swaygraph_jobs.cli.printing import print_record


@app.command()
def update(
    users: Annotated[
        list[str] | None, typer.Argument(help="User ids [default: all who have joined since].")
    ] = None,
    device: Device = None,
) -> None:
    """Take in new users, retraining only the SIDL networks around them."""
    from swaygraph_jobs.pipeline.update import update

    with open_workspace(device=device) as workspace:
        print_record(update(workspace, users or None))
