from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import (
    Assignments,
    Device,
    Folds,
    Seed,
    app,
    open_workspace,
    parse_assignments,
)
from swaygraph_jobs.cli.printing import print_rows

study = typer.Typer(no_args_is_help=True, help="Run one of the SIDL paper's side studies.")
app.add_typer(study, name="study")

Figure = Annotated[Path | None, typer.Option(help="The figure to draw: .png, .svg or .pdf.")]
ModelOption = Annotated[str, typer.Option(help="The model to study.")]


@study.command()
def visibility(
    out: Figure = None,
    model: ModelOption = "g-sidl",
    settings: Assignments = None,
    folds: Folds = None,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Accuracy against the share of friends' activity that is visible."""
    from swaygraph_jobs.evaluation.study import study_visibility

    given = parse_assignments(settings)
    with open_workspace(device=device) as workspace:
        print_rows(study_visibility(workspace, model, given, folds=folds, seed=seed, out=out))


@study.command()
def activity(out: Figure = None) -> None:
    """Activity within communities and between them."""
    from swaygraph_jobs.evaluation.study import study_activity

    with open_workspace() as workspace:
        print_rows(study_activity(workspace, out=out))


@study.command()
def size(
    out: Figure = None,
    model: ModelOption = "ifc-sidl",
    settings: Assignments = None,
    folds: Folds = None,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Accuracy against community size."""
    from swaygraph_jobs.evaluation.study import study_size

    given = parse_assignments(settings)
    with open_workspace(device=device) as workspace:
        table = study_size(workspace, model, given, folds=folds, seed=seed, out=out)
    print_rows(table)
    print("\nPearson's r is {correlation:.2f} (p = {p_value:.2g}).".format(**table.attrs))
