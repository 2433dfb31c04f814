import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swaygraph.errors import InputError
from swaygraph_jobs.cli.app import Format, FormatOption, app, open_workspace
from swaygraph_jobs.cli.printing import Cells, deliver, print_cells, print_record, print_rows

if TYPE_CHECKING:
    import pandas as pd

_EFFECTS = {
    "direct": "direct",
    "spillover": "spillover",
    "spillover_inside": "  in the audience",
    "spillover_outside": "  outside it",
    "total": "total",
    "predicted_spillover": "predicted spillover",
}
_UNITS = {
    "": ("people", 1, ",.0f"),
    "_revenue": ("revenue", 1, ",.0f"),
    "_lift": ("points", 100, ".1f"),
}


@app.command()
def campaign(
    name: Annotated[str | None, typer.Argument(help="[default: list the campaigns].")] = None,
    held_out: Annotated[
        Path | None, typer.Option(help="Only write the held-out users to this file.")
    ] = None,
    arms: Annotated[
        Path | None,
        typer.Option(help="First import arms that were drawn elsewhere: user, held_out."),
    ] = None,
    item: Annotated[str | None, typer.Option(help="What those arms were invited to.")] = None,
    began: Annotated[
        str | None, typer.Option(help="When they were [default: the item's first action].")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Say whether a campaign's invitations brought more people, their friends included."""
    from swaygraph_jobs.output.exporting import require_output
    from swaygraph_jobs.targeting.campaign import campaign, campaign_arms, campaigns

    require_output(held_out)
    if name is None and (held_out or arms or item or began):
        raise InputError(f"{'--held-out' if held_out else 'An import'} needs the campaign's name.")
    if held_out and (arms or item or began):
        raise InputError("--held-out only writes a list. Import the arms first.")
    with open_workspace() as workspace:
        if name is None:
            return print_rows(campaigns(workspace), form)
        if held_out:
            users = campaign_arms(workspace, name).query("held_out")[["user"]]
            return deliver(users, held_out, form)
        rows = campaign(workspace, name, arms=arms, item=item, began=began)
    if form != Format.table:
        return print_rows(rows, form)
    row = rows.iloc[0]
    print_record(rows.loc[:, :"drawn_by"])
    typer.echo()
    print_cells(["effect", *(unit for unit, _, _ in _UNITS.values())], _effect_cells(row))
    return typer.echo("\n".join(["", _verdict(row), *_on_the_network(row)]))


def _effect_cells(row: "pd.Series") -> Cells:
    def cell(column: str, scale: int, spelling: str) -> str | None:
        if math.isnan(row.get(column, math.nan)):
            return None
        estimate, low, high = (scale * row[column + bound] for bound in ("", "_low", "_high"))
        return f"{estimate:z{spelling}} ({low:z{spelling}} to {high:z{spelling}})"

    return [
        [label, *(cell(effect + suffix, *unit[1:]) for suffix, unit in _UNITS.items())]
        for effect, label in _EFFECTS.items()
        if not math.isnan(row[effect])
    ]


def _verdict(row: "pd.Series") -> str:
    bounds = f"{100 * row['low']:+.2f} to {100 * row['high']:+.2f} percentage points, at 95%"
    if row["low"] > 0 or row["high"] < 0:
        return f"The invitations {'raised' if row['low'] > 0 else 'lowered'} the rate: {bounds}."
    if math.isnan(row["detectable_lift"]):
        return f"No effect is shown ({bounds}), but these arms could not have shown a rise."
    smallest = f"{100 * row['detectable_lift']:.2f} points"
    return f"No effect is shown ({bounds}). A rise of under {smallest} could well be missed."


def _on_the_network(row: "pd.Series") -> Iterator[str]:
    if math.isnan(row["direct"]):
        yield "The direct effect needs two people in each arm who were not drawn in a cluster."
    if math.isnan(row["total"]):
        yield "The ties cannot show a spillover: there are none, or all have the same friends."
    if math.isnan(row["spillover"]):
        return
    if math.isnan(row["predicted_spillover"]):
        yield "There is no prediction to test: no edges from before the campaign are saved with it."
        return
    gap = row["spillover"] - row["predicted_spillover"]
    measured, predicted = ("_low", "_high") if gap > 0 else ("_high", "_low")
    margin = math.hypot(
        row[f"spillover{measured}"] - row["spillover"],
        row[f"predicted_spillover{predicted}"] - row["predicted_spillover"],
    )
    if abs(gap) > margin:
        yield f"The spillover was {'more' if gap > 0 else 'less'} than the edges predicted."
    elif row["spillover_low"] > 0:
        yield "The invited brought others, in a number that agrees with what the edges predicted."
    else:
        yield "This campaign cannot tell the spillover that the edges predicted from none."
