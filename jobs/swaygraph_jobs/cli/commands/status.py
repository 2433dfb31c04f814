from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Json, app, open_workspace
from swaygraph_jobs.cli.printing import print_json, print_rows

_COLUMNS = ["run", "status", "model", "started_at", "as_of", "adopters", "auc", "average_precision"]
_COLUMNS += ["predicted_over_observed", "exposed_adopters", "exposed_auc"]
_SCORES_SHOWN = 12


@app.command()
def status(
    max_age: Annotated[str, typer.Option(help="Answers older than this are stale.")] = "36h",
    as_json: Json = False,
) -> None:
    """Show recent runs and the track record. Exits 1 if anything needs attention."""
    from swaygraph_jobs.nightly.status import status

    with open_workspace() as workspace:
        found = status(workspace, max_age)
    if as_json:
        tables = {
            name: [row.dropna().to_dict() for _, row in getattr(found, name).iterrows()]
            for name in ("runs", "track_record")
        }
        print_json({"healthy": found.healthy, **vars(found), **tables})
    else:
        if len(found.runs):
            print_rows(found.runs.reindex(columns=_COLUMNS))
        if len(found.track_record):
            typer.echo("\nTrack record: what was published, against what happened")
            scores = found.track_record[:_SCORES_SHOWN]
            print_rows(scores.drop(columns=["started_at", "scored_as_of"]))
        if found.published:
            typer.echo(
                f"\nRun {found.published} is published. It is {found.age_hours:,.1f} hours old, "
                f"and as of {found.data_age_hours:,.1f} hours ago."
            )
        if found.verdict:
            typer.echo(found.verdict)
        for note in found.notes:
            typer.echo(note)
        if found.writer:
            typer.echo(f"The graph is being written by {found.writer}.")
        typer.echo("\n".join(found.problems) or "All is well.")
    raise typer.Exit(0 if found.healthy else 1)


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check the server, GDS, privileges, memory and data. Exits 1 if a check fails."""
    from swaygraph_jobs.nightly.doctor import doctor

    with open_workspace() as workspace:
        checks = doctor(workspace)
    print_rows(checks, "json" if as_json else "table")
    raise typer.Exit(1 if (checks["result"] == "failed").any() else 0)
