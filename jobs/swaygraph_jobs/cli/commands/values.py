from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swaygraph_jobs.cli.app import (
    Device,
    Format,
    FormatOption,
    Json,
    app,
    open_workspace,
    parse_assignments,
)
from swaygraph_jobs.cli.printing import deliver, print_json, print_rows

if TYPE_CHECKING:
    import pandas as pd

values = typer.Typer(no_args_is_help=True, help="How friends move a person's values.")
app.add_typer(values, name="values")

SettingsOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting, like period=3m or contacts=10."),
]
AsOf = Annotated[str | None, typer.Option(help="Use only what happened before this time.")]
Out = Annotated[Path | None, typer.Option(help="The file to write: .csv, .csv.gz or .parquet.")]


@values.command()
def scores(
    out: Out = None,
    settings: SettingsOption = None,
    as_of: AsOf = None,
    device: Device = None,
    form: FormatOption = Format.table,
) -> None:
    """Each user's scores by period: the loaded ones, or else from posts."""
    from swaygraph_jobs.output.exporting import require_output
    from swaygraph_jobs.values import scores

    require_output(out)
    with open_workspace(device=device) as workspace:
        deliver(scores(workspace, parse_assignments(settings), as_of=as_of), out, form)


@values.command()
def contacts(
    out: Out = None,
    settings: SettingsOption = None,
    as_of: AsOf = None,
    device: Device = None,
    form: FormatOption = Format.table,
) -> None:
    """Each scored user's closest contacts by period."""
    from swaygraph_jobs.output.exporting import require_output
    from swaygraph_jobs.values import contacts

    require_output(out)
    with open_workspace(device=device) as workspace:
        deliver(contacts(workspace, parse_assignments(settings), as_of=as_of), out, form)


@values.command()
def evaluate(
    models: Annotated[
        str | None, typer.Option(help="Like bounded-confidence,svr [default: all].")
    ] = None,
    folds: Annotated[int, typer.Option(min=1, help="How many of the last periods to test.")] = 1,
    settings: SettingsOption = None,
    as_of: AsOf = None,
    device: Device = None,
    json: Json = False,
) -> None:
    """The paper's table, and each model's true forecast error beside two baselines."""
    from swaygraph_jobs.values import evaluate_values

    names = [name.strip() for name in models.split(",")] if models else None
    with open_workspace(device=device) as workspace:
        table = evaluate_values(
            workspace, names, parse_assignments(settings), folds=folds, as_of=as_of
        )
    if json:
        print_json({row.pop("model"): row.dropna().to_dict() for _, row in table.iterrows()})
    else:
        _print_evaluation(table)


@values.command()
def forecast(
    out: Out = None,
    model: Annotated[
        str, typer.Option(help="Or one of the paper's regressors, like svr.")
    ] = "bounded-confidence",
    settings: SettingsOption = None,
    as_of: AsOf = None,
    device: Device = None,
) -> None:
    """Write each user's next profile onto the graph, with the friends who pull it."""
    from swaygraph_jobs.output.exporting import require_output, write_table
    from swaygraph_jobs.values import forecast_values

    require_output(out)
    with open_workspace(device=device) as workspace:
        rows = forecast_values(workspace, model, parse_assignments(settings), as_of=as_of)
    if out:
        write_table(rows, out)
    means = {name: (name, "mean") for name in ("latest", "forecast", "pull")}
    print_rows(
        rows.groupby(["period", "dimension"]).agg(users=("user", "size"), **means).reset_index()
    )


@values.command()
def plot(
    users: Annotated[list[str] | None, typer.Argument(metavar="[USER]...")] = None,
    out: Annotated[Path, typer.Option(help="A .png, .svg or .pdf.")] = Path("swaygraph-values.png"),
) -> None:
    """Draw users' trajectories, or with no user the largest communities'."""
    from swaygraph_jobs.values import plot

    with open_workspace() as workspace:
        plot(workspace, out, users or [])
    print(out.resolve())


def _print_evaluation(table: "pd.DataFrame") -> None:
    if "settings" in table:
        print("The paper's table: MSE in regressing the threshold, knowing the next score\n")
        regressors = table.dropna(subset="settings").filter(regex="^(model|sigma_|settings)")
        print_rows(regressors.rename(columns=lambda name: name.removeprefix("sigma_")))
        print()
    print(
        f"True forecasts of {table.at[0, 'scores']:,} scores: MSE, and its excess over each "
        "baseline's with a paired 95% interval\n"
    )
    excess = {
        name: [
            f"{row[name]:+.3g} ({row[f'{name}_low']:+.3g} to {row[f'{name}_high']:+.3g})"
            for _, row in table.iterrows()
        ]
        for name in ("vs_no_change", "vs_shrinkage")
    }
    print_rows(table.filter(["model", "mse", "mu"]).assign(**excess))
