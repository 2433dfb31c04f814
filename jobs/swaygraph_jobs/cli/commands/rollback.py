from typing import Annotated

import typer

from swaygraph_jobs.cli.app import HomeOption, app, open_workspace


@app.command()
def rollback(
    run: Annotated[int | None, typer.Argument(help="[default: the run before].")] = None,
    home: HomeOption = None,
) -> None:
    """Publish an earlier run again."""
    from swaygraph_jobs.cli.printing import print_record
    from swaygraph_jobs.pipeline.rollback import rollback

    with open_workspace(home) as workspace:
        print_record(rollback(workspace, run))
