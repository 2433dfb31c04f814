import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swaygraph.errors import InputError
from swaygraph_jobs.cli.app import Format, FormatOption, app, open_workspace
from swaygraph_jobs.cli.printing import deliver, print_record, print_rows

if TYPE_CHECKING:
    import pandas as pd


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
