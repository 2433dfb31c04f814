from typing import Annotated

import typer

from swaygraph_jobs.cli.app import app, open_workspace
from swaygraph_jobs.cli.printing import print_record


@app.command()
def rollback(
    run: Annotated[int | None, typer.Argument(help="[default: the run before].")] = None,
) -> None:
    """Publish an earlier run again."""
    from swaygraph_jobs.pipeline.rollback import rollback

    with open_workspace() as workspace:
        print_record(rollback(workspace, run))
