from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import app, open_workspace


@app.command()
def report(
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("swaygraph-report.html"),
    people: Annotated[
        int | None,
        typer.Option(help="How many users get a page [default: up to 10,000, in 10 MB]."),
    ] = None,
) -> None:
    """Write the published answers as one HTML file that works offline."""
    from swaygraph_jobs.output import viewing

    with open_workspace() as workspace:
        typer.echo(viewing.report(workspace, out, people))


@app.command()
def bloom(
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("swaygraph-bloom.json"),
) -> None:
    """Write a perspective for Neo4j Bloom, and create its indexes."""
    from swaygraph_jobs.output import viewing

    with open_workspace() as workspace:
        typer.echo(viewing.bloom(workspace, out))
