from pathlib import Path
from typing import Annotated

import typer

from swaygraph.errors import InputError
from swaygraph_jobs.cli.app import (
    Assignments,
    Device,
    Folds,
    HorizonOption,
    Json,
    Preset,
    Seed,
    app,
    open_workspace,
    parse_assignments,
)
from swaygraph_jobs.cli.printing import print_json

ProtocolOption = Annotated[
    str,
    typer.Option(
        help="forecast: what happens next, at the true base rate. paper: SIDL's own. "
        "horizon: who joins a cascade by a time. next: who joins it next."
    ),
]


@app.command()
def evaluate(
    protocol: ProtocolOption = "forecast",
    models: Annotated[
        str | None, typer.Option(help="Like g-sidl,lt,lt:time=static. The baselines always run.")
    ] = None,
    settings: Assignments = None,
    preset: Preset = None,
    folds: Folds = None,
    horizon: HorizonOption = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="Save each pair's fold and scores: .csv or .parquet.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="For horizon: draw ROC and F-measure curves in this file.")
    ] = None,
    paper_sampling: Annotated[
        bool, typer.Option("--paper-sampling", help="For horizon: ask as the PATH paper does.")
    ] = False,
    cutoff: Annotated[
        str | None, typer.Option(help="For forecast: stop the clock at this one time.")
    ] = None,
    rival: Annotated[
        Path | None, typer.Option(help="Your own user,item,score, made as of --cutoff.")
    ] = None,
    shuffle_test: Annotated[
        bool, typer.Option("--shuffle-test", help="Instead, test for any sign of influence.")
    ] = False,
    as_json: Json = False,
    device: Device = None,
) -> None:
    """Compare models on your data. Writes nothing to the graph."""
    if shuffle_test:
        others = settings, preset, folds, horizon, out, plot, cutoff, rival
        if any(others) or models not in (None, "sway"):
            raise InputError("--shuffle-test always uses sway, and takes only --seed and --json.")
        _print_shuffle_test(seed, as_json)
        return
    from swaygraph_jobs.cli.scores import print_scores
    from swaygraph_jobs.evaluation.evaluate import evaluate
    from swaygraph_jobs.output.exporting import require_output

    require_output(out)
    with open_workspace(device=device) as workspace:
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
            plot=plot,
            paper_sampling=paper_sampling,
            cutoff=cutoff,
            rival=rival,
        )
    print_scores(table, as_json)


@app.command()
def tune(
    grid: Annotated[
        list[str], typer.Option(metavar="KEY=A,B,...", help="A setting, and the values to try.")
    ],
    model: Annotated[str | None, typer.Option(help="The model to tune.")] = None,
    settings: Assignments = None,
    protocol: ProtocolOption = "forecast",
    preset: Preset = None,
    horizon: HorizonOption = None,
    seed: Seed = 0,
    as_json: Json = False,
    device: Device = None,
) -> None:
    """Search a grid of model settings on a validation fold, best first."""
    from swaygraph_jobs.cli.scores import print_scores
    from swaygraph_jobs.evaluation.evaluate import tune

    with open_workspace(device=device) as workspace:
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


def _print_shuffle_test(seed: int, as_json: bool) -> None:
    from swaygraph_jobs.evaluation.shuffle import shuffle_test

    with open_workspace() as workspace:
        (result,) = shuffle_test(workspace, seed=seed).to_dict("records")
    if as_json:
        print_json({"sway": result})
    else:
        typer.echo(result["verdict"])
