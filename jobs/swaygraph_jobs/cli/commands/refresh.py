from typing import Annotated

import typer

from swaygraph_jobs.cli.app import (
    Assignments,
    Device,
    HorizonOption,
    Logs,
    Preset,
    Seed,
    app,
    choose_logs,
    open_workspace,
    parse_assignments,
)
from swaygraph_jobs.cli.printing import print_record


@app.command()
def refresh(
    model: Annotated[str | None, typer.Option(help="The model to train.")] = None,
    settings: Assignments = None,
    preset: Preset = None,
    as_of: Annotated[
        str | None,
        typer.Option(help="See nothing from this time on; may be `now` [default: all actions]."),
    ] = None,
    horizon: HorizonOption = None,
    seed: Seed = 0,
    force: Annotated[bool, typer.Option("--force", help="Publish past the quality gate.")] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Also rewrite the values that have hardly moved.")
    ] = False,
    ray: Annotated[
        str | None, typer.Option(help="Run tasks on Ray: `local`, `auto`, HOST:PORT or `off`.")
    ] = None,
    log_format: Logs = None,
    device: Device = None,
) -> None:
    """Find communities, train a model and publish its answers. Exits 3 if the gate refuses."""
    choose_logs(log_format)
    from swaygraph_jobs.pipeline.refresh import refresh

    with open_workspace(device=device) as workspace:
        print_record(
            refresh(
                workspace,
                model,
                parse_assignments(settings),
                preset=preset,
                as_of=as_of,
                horizon=horizon,
                seed=seed,
                force=force,
                exact=exact,
                ray=ray,
            )
        )
