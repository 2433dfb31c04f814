from pathlib import Path
from typing import Annotated

import typer

from swaygraph_jobs.cli.app import Home, app, open_workspace


@app.command()
def load(
    friends: Annotated[Path | None, typer.Option(help="user, friend [, since, until]")] = None,
    follows: Annotated[
        Path | None, typer.Option(help="follower, followee [, since, until]")
    ] = None,
    actions: Annotated[Path | None, typer.Option(help="user, item [, time, status]")] = None,
    items: Annotated[
        Path | None,
        typer.Option(
            help="item [, name, kind, category, tags, latitude, longitude, "
            "opens_at, starts_at, closes_at]"
        ),
    ] = None,
    users: Annotated[
        Path | None, typer.Option(help="user [, name, latitude, longitude, contactable]")
    ] = None,
    interactions: Annotated[Path | None, typer.Option(help="user, other, time [, kind]")] = None,
    posts: Annotated[Path | None, typer.Option(help="user, time, text")] = None,
    scores: Annotated[Path | None, typer.Option(help="user, time, dimension, score")] = None,
    home: Home = None,
) -> None:
    """Check CSV files, then add their rows to the graph."""
    from swaygraph_jobs.cli.printing import print_rows
    from swaygraph_jobs.load import load

    with open_workspace(home) as workspace:
        print_rows(
            load(
                workspace,
                friends=friends,
                follows=follows,
                actions=actions,
                items=items,
                users=users,
                interactions=interactions,
                posts=posts,
                scores=scores,
            )
        )
