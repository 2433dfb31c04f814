from enum import StrEnum
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Home, app, open_workspace, parse_assignments


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@app.command()
def query(
    words: Annotated[list[str] | None, typer.Argument(metavar="NAME [KEY=VALUE]...")] = None,
    cypher: Annotated[str | None, typer.Option(help="Your own read-only Cypher.")] = None,
    form: Annotated[Format, typer.Option("--format")] = Format.table,
    home: Home = None,
) -> None:
    """Ask a named query. With no name, list them."""
    from swaygraph_jobs import answers
    from swaygraph_jobs.cli.printing import print_rows

    with open_workspace(home) as workspace:
        if cypher is not None:
            rows = answers.cypher(workspace, cypher, **parse_assignments(words))
        elif words:
            rows = answers.query(workspace, words[0], **parse_assignments(words[1:]))
        else:
            rows = answers.queries()
        print_rows(rows, form)
