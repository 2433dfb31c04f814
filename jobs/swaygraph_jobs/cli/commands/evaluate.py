from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import (
    Assignments,
    Home,
    Horizon,
    app,
    open_workspace,
    parse_assignments,
)

Protocol = Annotated[
    str, typer.Option(help="forecast: what happens next, at the true base rate. paper: SIDL's own.")
]
Preset = Annotated[str | None, typer.Option(help="A named set of model settings, like paper.")]
Folds = Annotated[int | None, typer.Option(min=1, help="Run only this many folds.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same samples and models.")]
Json = Annotated[bool, typer.Option("--json", help="Print every figure, as JSON.")]


@app.command()
def evaluate(
    protocol: Protocol = "forecast",
    models: Annotated[
        str | None, typer.Option(help="Like g-sidl,lt,lt:time=static. The baselines always run.")
    ] = None,
    settings: Assignments = None,
    preset: Preset = None,
    folds: Folds = None,
    horizon: Horizon = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="Save each pair's fold and scores: .csv or .parquet.")
    ] = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Compare models on your data. Writes nothing to the graph."""
    from swaygraph_jobs.cli.scores import print_scores
    from swaygraph_jobs.evaluate import evaluate

    with open_workspace(home) as workspace:
        table = evaluate(
            workspace,
            protocol,
            models,
            parse_assignments(settings),
            preset=preset,
            folds=folds,
            horizon=horizon,
            seed=seed,
            out=out,
        )
    print_scores(table, as_json)


@app.command()
def tune(
    grid: Annotated[
        list[str], typer.Option(metavar="KEY=A,B,...", help="A setting, and the values to try.")
    ],
    model: Annotated[str | None, typer.Option(help="The model to tune.")] = None,
    settings: Assignments = None,
    protocol: Protocol = "forecast",
    preset: Preset = None,
    horizon: Horizon = None,
    seed: Seed = 0,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Search a grid of model settings on a validation fold, best first."""
    from swaygraph_jobs.cli.scores import print_scores
    from swaygraph_jobs.evaluate import tune

    with open_workspace(home) as workspace:
        table = tune(
            workspace,
            {key: values.split(",") for key, values in parse_assignments(grid).items()},
            model,
            parse_assignments(settings),
            protocol=protocol,
            preset=preset,
            horizon=horizon,
            seed=seed,
        )
    print_scores(table, as_json)
