import typer

from swaygraph_jobs.cli.app import HomeOption, app, open_workspace

db = typer.Typer(no_args_is_help=True, help="The private Neo4j server of this home.")
app.add_typer(db, name="db")


@db.command()
def start(home: HomeOption = None) -> None:
    """Start it now. Any command that needs it would."""
    from swaygraph_jobs.admin import database
    from swaygraph_jobs.cli.printing import print_record

    with open_workspace(home) as workspace:
        print_record(database.start(workspace))


@db.command()
def stop(home: HomeOption = None) -> None:
    """Stop it, if it runs. The data stays."""
    from swaygraph_jobs.admin import database

    with open_workspace(home) as workspace:
        typer.echo("Stopped." if database.stop(workspace) else "It was not running.")


@db.command()
def status(home: HomeOption = None) -> None:
    """Say whether it runs, and how to connect your own client."""
    from swaygraph_jobs.admin import database
    from swaygraph_jobs.cli.printing import print_record

    with open_workspace(home) as workspace:
        print_record(database.server_status(workspace))


@db.command()
def browser(home: HomeOption = None) -> None:
    """Serve Neo4j Browser on this machine, until `db stop`."""
    from swaygraph_jobs.admin import database
    from swaygraph_jobs.cli.printing import print_record

    with open_workspace(home) as workspace:
        print_record(database.browser(workspace))
