from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import HomeOption, open_workspace
from swaygraph_jobs.cli.commands.db import db


@db.command()
def dump(
    out: Annotated[Path, typer.Option(help="The zip file to write.")], home: HomeOption = None
) -> None:
    """Save the database and its runs in one file. The server pauses meanwhile."""
    from swaygraph_jobs.admin import backup

    with open_workspace(home) as workspace:
        typer.echo(backup.dump(workspace, out))


@db.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `db dump`.")],
    force: Annotated[bool, typer.Option("--force", help="Replace a graph that is there.")] = False,
    home: HomeOption = None,
) -> None:
    """Bring back a dumped database and its runs. Opt-outs and erasures since then hold."""
    from swaygraph_jobs.admin import backup

    with open_workspace(home) as workspace:
        backup.restore(workspace, file, force)
    typer.echo("Restored.")
