"""The root command, and the options that many commands share."""

import gc
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from swaygraph.errors import InputError
from swaygraph_jobs.cli.logs import LogFormat, log_to_stderr

if TYPE_CHECKING:
    from swaygraph.workspace.workspace import Workspace

_SECTIONS = {
    "Everyday": "demo load refresh query report status",
    "Forecasts and invitations": "predict explain outlook audience seeds campaign serve",
    "Other answers": "export bloom values",
    "Choosing a model": "evaluate tune study",
    "Privacy": "privacy exclude",
    "Operations": "schedule doctor update rollback db clean",
}
_QUESTIONS = ("predict", "explain", "outlook", "audience")


class _CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _SECTIONS.items():
            rows = [(name, self.commands[name].get_short_help_str()) for name in names.split()]
            with formatter.section(title):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_CommandsByJob,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


Out = Annotated[Path, typer.Option(help="The file to write: .csv, .csv.gz or .parquet.")]
HorizonOption = Annotated[
    str | None, typer.Option(help="How far ahead to forecast, like 30d or 12h.")
]
AnswerAsOf = Annotated[
    str | None,
    typer.Option(
        "--as-of",
        metavar="present|run",
        help="With all that was loaded since the run, or as the run saw it [default: present].",
    ),
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A model setting.")
]
Preset = Annotated[str | None, typer.Option(help="A named set of model settings, like paper.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same answers.")]
Device = Annotated[
    str | None,
    typer.Option(help="Where networks run: cpu, cuda, cuda:1, mps [default: auto, a GPU if any]."),
]
Folds = Annotated[int | None, typer.Option(min=1, help="Run only this many folds.")]
FormatOption = Annotated[Format, typer.Option("--format")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Logs = Annotated[LogFormat | None, typer.Option(help="The form of stderr.")]

_chosen: dict[str, Any] = {}


def _choose_home(home: Path | None) -> None:
    """`--home` may come before the command or after it."""
    if home:
        _chosen["home"] = home


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("swaygraph"))
        raise typer.Exit


@app.callback()
def root(
    context: typer.Context,
    home: Annotated[
        Path | None,
        typer.Option(
            callback=_choose_home,
            expose_value=False,
            help="Where state lives [default: $SWAYGRAPH_HOME, or ./.swaygraph].",
        ),
    ] = None,
    log_format: Annotated[
        LogFormat | None, typer.Option(envvar="SWAYGRAPH_LOG_FORMAT", help="The form of stderr.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn who sways whom, and write it onto a Neo4j graph. Start with `swaygraph demo`."""
    _chosen["log_format"] = log_format
    choose_logs(log_format)
    if context.invoked_subcommand in _QUESTIONS:
        # Most of their time is imports, and much of that is looking for garbage in them.
        gc.set_threshold(200_000)


def choose_logs(form: LogFormat | None, default: LogFormat = LogFormat.plain) -> None:
    log_to_stderr(form or _chosen.get("log_format") or default)


def chosen_home() -> Path | None:
    return _chosen.get("home")


def open_workspace(**settings: Any) -> "Workspace":
    from swaygraph.workspace.workspace import Workspace

    return Workspace(chosen_home(), **settings)


def parse_assignments(words: list[str] | None) -> dict[str, str]:
    for word in words or []:
        if "=" not in word:
            raise InputError(f"{word!r} should look like KEY=VALUE.")
    return dict(word.split("=", 1) for word in words or [])
