from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swaygraph_jobs.cli.app import Device, Format, FormatOption, app, open_workspace
from swaygraph_jobs.cli.printing import as_json, as_records, print_rows

if TYPE_CHECKING:
    from swaygraph.workspace.workspace import Workspace

privacy = typer.Typer(no_args_is_help=True, help="Export, opt out, erase and audit.")
app.add_typer(privacy, name="privacy")

Users = Annotated[list[str] | None, typer.Argument(metavar="[USER]...")]
File = Annotated[Path | None, typer.Option(help="A list of people, with a `user` column.")]
Categories = Annotated[list[str] | None, typer.Option(help="A category of items; repeatable.")]


@privacy.command()
def export(
    user: str,
    out: Annotated[Path | None, typer.Option(help="The JSON file to write.")] = None,
) -> None:
    """All that is held about a user, as JSON, without what their friends did."""
    from swaygraph_jobs.output.exporting import output_file, require_output
    from swaygraph_jobs.privacy.disclosure import export

    require_output(out, [".json"])
    with open_workspace() as workspace:
        held = {part: as_records(rows) for part, rows in export(workspace, user).items()}
    text = as_json(held, indent=2)
    if out is None:
        print(text)
    else:
        with output_file(out) as draft:
            draft.write_text(text + "\n", encoding="utf-8")


@privacy.command()
def opt_out(
    users: Users = None,
    file: File = None,
    category: Categories = None,
    form: FormatOption = Format.table,
) -> None:
    """Neither score these nor learn from them. With none named, list the opt-outs."""
    from swaygraph_jobs.privacy.consent import opt_out

    with open_workspace() as workspace:
        print_rows(opt_out(workspace, _named(workspace, users, file), category or ()), form)


@privacy.command()
def opt_in(
    users: Users = None,
    file: File = None,
    category: Categories = None,
    form: FormatOption = Format.table,
) -> None:
    """Undo opt-outs, from the next refresh on."""
    from swaygraph_jobs.privacy.consent import opt_in

    with open_workspace() as workspace:
        print_rows(opt_in(workspace, _named(workspace, users, file), category or ()), form)


@privacy.command()
def erase(
    users: Users = None,
    file: File = None,
    form: FormatOption = Format.table,
    device: Device = None,
) -> None:
    """Remove users for good, and refit once."""
    from swaygraph_jobs.privacy.erase import erase

    with open_workspace(device=device) as workspace:
        print_rows(erase(workspace, _named(workspace, users, file)), form)


@privacy.command()
def audit(
    out: Annotated[Path | None, typer.Option(help="Write every user's row to this file.")] = None,
    top: Annotated[int, typer.Option(min=0, help="How many to print.")] = 20,
    form: FormatOption = Format.table,
) -> None:
    """How predictable each person is from their friends alone, the most predictable first."""
    from swaygraph_jobs.output.exporting import require_output, write_table
    from swaygraph_jobs.privacy.disclosure import audit

    require_output(out)
    with open_workspace() as workspace:
        rows = audit(workspace)
    if out:
        write_table(rows, out)
    print_rows(rows[:top], form)


def _named(workspace: "Workspace", users: list[str] | None, file: Path | None) -> list[str]:
    from swaygraph_jobs.ingest.escaped_ids import literal_ids
    from swaygraph_loaders.lists import read_users

    listed = read_users(file, literal_ids(workspace), workspace.settings)["user"] if file else []
    return [*(users or []), *listed]
