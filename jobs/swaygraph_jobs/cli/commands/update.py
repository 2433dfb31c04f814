from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Device, HomeOption, app, open_workspace


@app.command()
def update(
    users: Annotated[
        list[str] | None, typer.Argument(help="User ids [default: all who have joined since].")
    ] = None,
    device: Device = None,
    home: HomeOption = None,
) -> None:
    """Take in new users, retraining only the SIDL networks around them."""
    from swaygraph_jobs.cli.printing import print_record
    from swaygraph_jobs.pipeline.update import update

    with open_workspace(home, device=device) as workspace:
        print_record(update(workspace, users or None))
