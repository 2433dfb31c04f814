import math
from pathlib import Path
from typing import Annotated

import typer

from swaygraph.errors import InputError
from swaygraph_jobs.cli.app import (
    AnswerAsOf,
    Device,
    Format,
    FormatOption,
    HorizonOption,
    Seed,
    app,
    open_workspace,
)
from swaygraph_jobs.cli.printing import deliver

Only = Annotated[Path | None, typer.Option(help="List only the users in this file.")]
Exclude = Annotated[Path | None, typer.Option(help="List none of the users in this file.")]
ListFile = Annotated[Path | None, typer.Option(help="Write to a .csv, .csv.gz or .parquet file.")]

_ROWS_SHOWN = 20


@app.command()
def audience(
    item: str,
    out: ListFile = None,
    top: Annotated[int | None, typer.Option(min=1, help="Keep only the likeliest.")] = None,
    only: Only = None,
    exclude: Exclude = None,
    horizon: HorizonOption = None,
    campaign: Annotated[
        str | None, typer.Option(help="Hold out a random share, and save both arms by this name.")
    ] = None,
    holdout: Annotated[float | None, typer.Option(help="That share [default: 0.1].")] = None,
    clusters: Annotated[
        bool | None, typer.Option(help="Draw friends together [default: where it matters].")
    ] = None,
    seed: Seed = 0,
    form: FormatOption = Format.table,
    as_of: AnswerAsOf = None,
    device: Device = None,
) -> None:
    """Rank everyone who may be invited to an item, with the friends behind each score."""
    from swaygraph_jobs.output.exporting import require_output
    from swaygraph_jobs.targeting.audience import audience

    require_output(out, reading=[only, exclude])
    with open_workspace(device=device) as workspace:
        rows = audience(
            workspace,
            item,
            top,
            only=only,
            exclude=exclude,
            horizon=horizon,
            campaign=campaign,
            holdout=holdout,
            clusters=clusters,
            seed=seed,
            as_of=as_of,
        )
    if not (out or top) and form == Format.table and len(rows) > _ROWS_SHOWN:
        deliver(rows[:_ROWS_SHOWN], out, form)
        typer.echo(f"... and {len(rows) - _ROWS_SHOWN:,} more. --out writes them all.")
    else:
        deliver(rows, out, form)


@app.command()
def seeds(
    k: Annotated[int, typer.Option("-k", min=1, help="How many to invite.")] = 50,
    item: Annotated[
        str | None, typer.Option(help="Count only those who would not have done this item anyway.")
    ] = None,
    accept_rate: Annotated[
        float | None,
        typer.Option(help="The share of invitations accepted [default: 1, or 0.1 with --item]."),
    ] = None,
    only: Only = None,
    exclude: Exclude = None,
    evaluate: Annotated[
        Path | None, typer.Option(help="Choose nobody: give the spread of the users in this file.")
    ] = None,
    out: ListFile = None,
    horizon: HorizonOption = None,
    seed: Seed = 0,
    form: FormatOption = Format.table,
    as_of: AnswerAsOf = None,
    device: Device = None,
) -> None:
    """Choose whom to invite so that the most people come."""
    from swaygraph.spread.selection import CONFIDENCE
    from swaygraph.utils.progress import log
    from swaygraph_jobs.output.exporting import require_output
    from swaygraph_jobs.targeting.seeds import evaluate_seeds, seeds

    require_output(out, reading=[only, exclude, evaluate])
    if evaluate and (only or exclude):
        raise InputError("--evaluate takes its list as it is. Drop --only and --exclude.")
    with open_workspace(device=device) as workspace:
        if evaluate:
            row = evaluate_seeds(
                workspace,
                evaluate,
                item=item,
                accept_rate=accept_rate,
                horizon=horizon,
                seed=seed,
                as_of=as_of,
            )
            return deliver(row, out, form)
        rows = seeds(
            workspace,
            k,
            item=item,
            accept_rate=accept_rate,
            only=only,
            exclude=exclude,
            horizon=horizon,
            seed=seed,
            as_of=as_of,
        )
    deliver(rows, out, form)
    last = rows.iloc[-1]
    log.info(
        "%s: %.1f (%.1f to %.1f, at 95%%). Guarantee: at least %d%% of the best possible, at "
        "%.1f%% confidence.",
        "Expected extra adopters" if item else "Expected spread",
        *last[["spread", "low", "high"]],
        math.floor(100 * last["guarantee"]),
        100 * CONFIDENCE,
    )
    return None
