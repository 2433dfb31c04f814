from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Device, app, open_workspace


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 takes any that is free.")] = 8765,
    device: Device = None,
) -> None:
    """Answer predict, explain, top items and audience over HTTP."""
    from swaygraph_jobs.http.serve import serve

    with open_workspace(device=device) as workspace:
        serve(workspace, host, port)
