from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import app, open_workspace
from swaygraph_jobs.cli.printing import print_record

db = typer.Typer(no_args_is_help=True, help="The private Neo4j server of this home.")
app.add_typer(db, name="db")

_BROWSER_STEPS = """
Open the `browser` address, and sign in with the password that is in `password_file`.
To label each arrow with its probability, run this there once:
  :style relationship {caption: "{probability}";}
Then paste what a named query prints with --show, and Browser draws it:
  swaygraph query strongest-ties --show"""


@db.command()
def start() -> None:
    """Start it now. Any command that needs it would."""
    from swaygraph_jobs.admin import database

    with open_workspace() as workspace:
        print_record(database.start(workspace))


@db.command()
def stop() -> None:
    """Stop it, if it runs. The data stays."""
    from swaygraph_jobs.admin import database

    with open_workspace() as workspace:
        typer.echo("Stopped." if database.stop(workspace) else "It was not running.")


@db.command()
def status() -> None:
    """Say whether it runs, and how to connect your own client."""
    from swaygraph_jobs.admin import database

    with open_workspace() as workspace:
        print_record(database.server_status(workspace))


@db.command()
def browser() -> None:
    """Serve Neo4j Browser on this machine, until `db stop`."""
    from swaygraph_jobs.admin import database

    with open_workspace() as workspace:
        print_record(database.browser(workspace))
    typer.echo(_BROWSER_STEPS)


@db.command()
def dump(out: Annotated[Path, typer.Option(help="The zip file to write.")]) -> None:
    """Save the database and its runs in one file. The server pauses meanwhile."""
    from swaygraph_jobs.admin import backup

    with open_workspace() as workspace:
        typer.echo(backup.dump(workspace, out))


@db.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `db dump`.")],
    force: Annotated[bool, typer.Option("--force", help="Replace a graph that is there.")] = False,
) -> None:
    """Bring back a dumped database and its runs. Opt-outs and erasures since then hold."""
    from swaygraph_jobs.admin import backup

    with open_workspace() as workspace:
        backup.restore(workspace, file, force)
    typer.echo("Restored.")
