import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from swaygraph_jobs.cli.printing import deliver, print_record, print_rows

if TYPE_CHECKING:
    import pandas as pd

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
        "%s: %.1f (%.1f to %.1f). Guarantee: at least %d%% of the best possible, at %.1f%% "
        "confidence.",
        "Expected extra adopters" if item else "Expected spread",
        *last[["spread", "low", "high"]],
        math.floor(100 * last["guarantee"]),
        100 * CONFIDENCE,
    )
    return None


@app.command()
def campaign(
    name: Annotated[str | None, typer.Argument(help="[default: list the campaigns].")] = None,
    held_out: Annotated[
        Path | None, typer.Option(help="Only write the held-out users to this file.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Say whether a campaign's invitations brought more people."""
    from swaygraph_jobs.output.exporting import require_output
    from swaygraph_jobs.targeting.campaign import campaign, campaign_arms, campaigns

    require_output(held_out)
    with open_workspace() as workspace:
        if name is None:
            if held_out:
                raise InputError("--held-out needs the campaign's name.")
            print_rows(campaigns(workspace), form)
        elif held_out:
            deliver(campaign_arms(workspace, name).query("held_out")[["user"]], held_out, form)
        elif form == Format.table:
            row = campaign(workspace, name)
            print_record(row)
            typer.echo(f"\n{_verdict(row.iloc[0])}")
        else:
            print_rows(campaign(workspace, name), form)


def _verdict(row: "pd.Series") -> str:
    bounds = f"{100 * row['low']:+.2f} to {100 * row['high']:+.2f} percentage points, at 95%"
    if row["low"] > 0 or row["high"] < 0:
        return f"The invitations {'raised' if row['low'] > 0 else 'lowered'} the rate: {bounds}."
    if math.isnan(row["detectable_lift"]):
        return f"No effect is shown ({bounds}), but these arms could not have shown a rise."
    smallest = f"{100 * row['detectable_lift']:.2f} points"
    return f"No effect is shown ({bounds}). A rise of under {smallest} could well be missed."
