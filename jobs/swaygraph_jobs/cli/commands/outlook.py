from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import AnswerAsOf, Device, Format, FormatOption, app, open_workspace
from swaygraph_jobs.cli.printing import deliver, print_rows

outlook = typer.Typer(no_args_is_help=True, help="Who will do an item, and by when.")
app.add_typer(outlook, name="outlook")

Horizons = Annotated[str | None, typer.Option(help="Like 1d,7d,30d [default: a day to 90 days].")]


@outlook.command()
def curve(
    user: str,
    item: str,
    horizons: Horizons = None,
    form: FormatOption = Format.table,
    as_of: AnswerAsOf = None,
    device: Device = None,
) -> None:
    """The chance that a user has done an item by each time."""
    from swaygraph_jobs.scoring.outlook import HORIZONS, curve

    with open_workspace(device=device) as workspace:
        print_rows(
            curve(workspace, user, item, horizons.split(",") if horizons else HORIZONS, as_of), form
        )


@outlook.command()
def turnout(
    item: Annotated[str | None, typer.Argument(help="[default: every open event]")] = None,
    users: Annotated[
        Path | None, typer.Option(help="A CSV file with the column user [default: everyone].")
    ] = None,
    at_least: Annotated[int, typer.Option(help="Give the chance of this many or more.")] = 1,
    horizons: Horizons = None,
    out: Annotated[Path | None, typer.Option(help="Write the rows to this file.")] = None,
    form: FormatOption = Format.table,
    as_of: AnswerAsOf = None,
    device: Device = None,
) -> None:
    """The further adopters of an item, or of every open event, with a 90% interval."""
    from swaygraph_jobs.output.exporting import require_output
    from swaygraph_jobs.scoring.outlook import turnout

    require_output(out, reading=[users])
    with open_workspace(device=device) as workspace:
        lengths = horizons.split(",") if horizons else None
        deliver(turnout(workspace, item, users, at_least, lengths, as_of), out, form)


@outlook.command("next")
def who_is_next(
    item: str,
    limit: Annotated[int, typer.Option(min=1, help="Rows to return.")] = 10,
    form: FormatOption = Format.table,
    as_of: AnswerAsOf = None,
    device: Device = None,
) -> None:
    """Who is likely to do an item next."""
    from swaygraph_jobs.scoring.outlook import who_is_next

    with open_workspace(device=device) as workspace:
        print_rows(who_is_next(workspace, item, limit, as_of), form)
