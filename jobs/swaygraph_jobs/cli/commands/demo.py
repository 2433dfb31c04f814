import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Device, app, chosen_home
from swaygraph_jobs.cli.printing import print_record, print_rows


@app.command()
def demo(
    device: Device = None,
    home: Annotated[
        Path | None, typer.Option(help="The demo's own home [default: ./.swaygraph-demo].")
    ] = None,
) -> None:
    """Simulate a small town, run everything and show the answers."""
    from swaygraph_jobs.demo import DEMO_HOME, REPORT, demo

    home = home or chosen_home() or DEMO_HOME
    answers = demo(home, device)
    for title, rows in answers.items():
        typer.secho(f"\n{title}", bold=True)
        (print_record if len(rows) == 1 else print_rows)(rows)

    program = "swaygraph" if shutil.which("swaygraph") else shlex.quote(sys.argv[0])
    here = f"{program} --home {shlex.quote(str(home))}"
    typer.secho("\nTry next", bold=True)
    typer.echo(
        f"  {here} query\n"
        f"  {here} query forecasts user={answers['Top influencers'].at[1, 'user']}\n"
        f"  {here} export influence --out influence.csv\n"
        f"  {here} db stop\n"
        f"  {program} load --friends friends.csv --actions actions.csv   # your own data"
    )
    typer.secho("\nOpen the report", bold=True)
    typer.echo(f"  {(home.expanduser() / REPORT).resolve().as_uri()}")
