from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Format, FormatOption, app, open_workspace
from swaygraph_jobs.cli.printing import print_rows

exclude = typer.Typer(no_args_is_help=True, help="Leave users out of training and outputs.")
app.add_typer(exclude, name="exclude")

Users = Annotated[list[str], typer.Argument(metavar="USER...")]


@exclude.command()
def add(
    users: Users,
    reason: Annotated[str, typer.Option(help="A note for the list.")] = "by hand",
) -> None:
    """Exclude users. Their data stays."""
    from swaygraph_jobs.privacy.exclude import exclude

    with open_workspace() as workspace:
        print_rows(exclude(workspace, users, reason))


@exclude.command()
def remove(users: Users) -> None:
    """Take users back at the next refresh, and never flag them as bots."""
    from swaygraph_jobs.privacy.exclude import include

    with open_workspace() as workspace:
        print_rows(include(workspace, users))


@exclude.command("list")
def list_(form: FormatOption = Format.table) -> None:
    """Who is excluded, flagged as a bot, or allowed."""
    from swaygraph_jobs.privacy.exclude import list_exclusions

    with open_workspace() as workspace:
        print_rows(list_exclusions(workspace), form)
