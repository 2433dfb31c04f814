from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from swaygraph.schema.tables import TABLES, Table
from swaygraph_jobs.cli.app import app, open_workspace, parse_assignments
from swaygraph_jobs.cli.printing import print_rows


def _columns(table: Table) -> str:
    optional = f" [, {', '.join(table.optional)}]" if table.optional else ""
    return ", ".join(table.needed) + optional


_COLUMNS = {f"--{name}": _columns(table) for name, table in TABLES.items()}


class _TakesManyFiles(TyperCommand):
    """A shell turns `--actions *.csv` into one flag and many names, so each name gets the flag."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            if len(words) > 1 and words[-2] in _COLUMNS and not word.startswith("-"):
                words.append(words[-2])
            words.append(word)
        return super().parse_args(ctx, words)


def _files(flag: str) -> Any:
    return typer.Option(flag, metavar="FILE...", help=_COLUMNS[flag])


def _flag(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar)


def _words(name: str, help: str) -> Any:
    return _flag(name, f"{help} It may be repeated.", "WORD")


@app.command(cls=_TakesManyFiles)
def load(
    friends: Annotated[list[Path] | None, _files("--friends")] = None,
    follows: Annotated[list[Path] | None, _files("--follows")] = None,
    actions: Annotated[list[Path] | None, _files("--actions")] = None,
    items: Annotated[list[Path] | None, _files("--items")] = None,
    users: Annotated[list[Path] | None, _files("--users")] = None,
    interactions: Annotated[list[Path] | None, _files("--interactions")] = None,
    posts: Annotated[list[Path] | None, _files("--posts")] = None,
    scores: Annotated[list[Path] | None, _files("--scores")] = None,
    dataset: Annotated[str | None, _flag("--dataset", "gowalla or brightkite, from SNAP.")] = None,
    remove: Annotated[bool, _flag("--remove", "Take these rows out of the graph.")] = False,
    replace: Annotated[bool, _flag("--replace", "These files are their whole tables.")] = False,
    force: Annotated[bool, _flag("--force", "Let --replace remove many rows.")] = False,
    dry_run: Annotated[bool, _flag("--dry-run", "Only count what would change.")] = False,
    skip_invalid: Annotated[bool, _flag("--skip-invalid", "Load the good rows.")] = False,
    rejected: Annotated[
        Path | None, _flag("--rejected", "Where skipped rows go [default: rejected.csv].")
    ] = None,
    format: Annotated[
        str | None,
        _flag(
            "--format",
            "snap, foursquare-bao, foursquare-yang, plancast, flixster, postgres or cascades.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        _flag("--column", "Like user=login or items.name=title.", "OURS=THEIRS"),
    ] = None,
    ignore_column: Annotated[
        list[str] | None,
        _flag("--ignore-column", "Every row counts, whatever this column says.", "NAME"),
    ] = None,
    header: Annotated[
        str | None, _flag("--header", "For files with none, like user,item,,time.")
    ] = None,
    header_row: Annotated[int | None, _flag("--header-row", "The header's number.")] = None,
    sheet: Annotated[str | None, _flag("--sheet", "The sheet of a workbook.")] = None,
    separator: Annotated[str | None, _flag("--separator", "Like ; or :: or tab.")] = None,
    split: Annotated[str | None, _flag("--split", "What parts a list of friends.")] = None,
    encoding: Annotated[
        str | None, _flag("--encoding", "Of files that are not Unicode [default: cp1252].")
    ] = None,
    item: Annotated[str | None, _flag("--item", "The item of every action.", "ID")] = None,
    yes: Annotated[list[str] | None, _words("--yes", "A status that is a yes.")] = None,
    no: Annotated[list[str] | None, _words("--no", "A status that is a no.")] = None,
    ignore: Annotated[list[str] | None, _words("--ignore", "A status that is neither.")] = None,
    missing: Annotated[list[str] | None, _words("--missing", "A word for a blank cell.")] = None,
    no_quotes: Annotated[bool, _flag("--no-quotes", "Quotation marks are plain text.")] = False,
    compose_accents: Annotated[
        bool, _flag("--compose-accents", "Join accents to their letters (Unicode NFC).")
    ] = False,
    decimal_comma: Annotated[bool, _flag("--decimal-comma", "1,500 is one and a half.")] = False,
    timezone: Annotated[
        str | None, _flag("--timezone", "Of times with no offset [default: UTC].")
    ] = None,
    time_format: Annotated[
        str | None,
        _flag(
            "--time-format",
            "day-first, month-first, epoch-seconds, epoch-milliseconds, spreadsheet, "
            "or a pattern like '%d/%m/%Y %H:%M'.",
        ),
    ] = None,
    repeated_hour: Annotated[
        str | None, _flag("--repeated-hour", "first or second, when the clocks go back.")
    ] = None,
) -> None:
    """Check files, then add their rows to the graph, remove them, or replace tables with them.

    Each table takes CSV, TSV, Parquet, JSON or Excel, plain or compressed: one file, several, a
    folder or a glob. db:NAME is a query in swaygraph.toml, and with no table, all its queries load.
    """
    from swaygraph_jobs.ingest.load import load

    with open_workspace() as workspace:
        summary = load(
            workspace,
            friends=friends or None,
            follows=follows or None,
            actions=actions or None,
            items=items or None,
            users=users or None,
            interactions=interactions or None,
            posts=posts or None,
            scores=scores or None,
            dataset=dataset,
            format=format,
            remove=remove,
            replace=replace,
            force=force,
            dry_run=dry_run,
            rejected=rejected,
            skip_invalid=skip_invalid or None,
            columns=parse_assignments(column) or None,
            ignore_columns=ignore_column or None,
            header=header,
            header_row=header_row,
            sheet=sheet,
            separator=separator,
            split=split,
            encoding=encoding,
            item=item,
            yes=yes or None,
            no=no or None,
            ignore=ignore or None,
            missing=missing or None,
            quotes=False if no_quotes else None,
            compose_accents=compose_accents or None,
            decimal_comma=decimal_comma or None,
            timezone=timezone,
            time_format=time_format,
            repeated_hour=repeated_hour,
        )
    print_rows(summary)
