"""The root command, and the options that many commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swaygraph.errors import InputError

if TYPE_CHECKING:
    from swaygraph.workspace import Workspace

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Home = Annotated[
    Path | None,
    typer.Option(help="Where state lives [default: $SWAYGRAPH_HOME, or ./.swaygraph]."),
]
Out = Annotated[Path, typer.Option(help="The file to write: .csv, .csv.gz or .parquet.")]
Horizon = Annotated[str | None, typer.Option(help="How far ahead to forecast, like 30d or 12h.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A model setting.")
]

_before_the_command: dict[str, Path | None] = {}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("swaygraph"))
        raise typer.Exit


@app.callback()
def root(
    home: Home = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn who sways whom, and write it onto a Neo4j graph. Start with `swaygraph demo`."""
    _before_the_command["home"] = home


def chosen_home(home: Path | None) -> Path | None:
    """`--home` may come before the command or after it."""
    return home or _before_the_command.get("home")


def open_workspace(home: Path | None) -> "Workspace":
    from swaygraph.workspace import Workspace

    return Workspace(chosen_home(home))


def parse_assignments(words: list[str] | None) -> dict[str, str]:
    for word in words or []:
        if "=" not in word:
            raise InputError(f"{word!r} should look like KEY=VALUE.")
    return dict(word.split("=", 1) for word in words or [])
