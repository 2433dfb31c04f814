"""Erasing users from the graph and from the home, for good."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

import pandas as pd

from swaygraph import rejects, times
from swaygraph.errors import InputError
from swaygraph.models.registry import Recipe
from swaygraph.models.saving import load_model
from swaygraph.progress import log
from swaygraph.store.runs import recorded_runs
from swaygraph.workspace import Workspace
from swaygraph_jobs.exclude import Users, ids_of
from swaygraph_jobs.refresh import refresh

_BEYOND_REACH = [
    "Your input files",
    "Dumps and other backups. Restoring one brings these users back: erase them again",
    "Reports, exports and invitation lists that were written with --out",
    "The database's store files and logs, which keep deleted values until they are overwritten",
    "Other homes that use this graph: run the same erase in each",
    "Mentions of these users in other people's posts",
]
_HOLDS_NO_ONE = {"neo4j", ".gitignore", "schedule.lock", rejects.FILE}


def erase(workspace: Workspace, users: Users) -> pd.DataFrame:
    """Remove the users and all that could hold them, and then refit the published model once.

    Returns what was `removed`, with a count, and what was `not reached`.
    """
    ids = ids_of(users)
    if ids.empty:
        raise InputError("Name at least one user to erase.")
    with workspace.writing() as lease:
        refit = _same_refresh(workspace)
        workspace.tombstones.add(lease, ids)
        gone = workspace.finish_erasing(lease)
    if unknown := len(ids) - gone["users"]:
        log.warning("%d of these were not in the graph. They are kept out all the same.", unknown)
    if refit:
        try:
            refit()
        except InputError as error:
            log.warning("The users are erased, but nothing could be refitted. %s", error)
    if workspace.connection.schema.attached:
        gone["users' results"] = gone.pop("users")
    rows: list[tuple[str, str, int | None]] = [
        ("removed", what, count) for what, count in gone.items()
    ]
    rows += [("not reached", what, None) for what in _not_reached(workspace)]
    return pd.DataFrame(rows, columns=["outcome", "what", "count"]).astype({"count": "Int64"})


def _same_refresh(workspace: Workspace) -> Callable[[], object] | None:
    """As of the published run, so that nothing is published which the gate has not seen."""
    runs = recorded_runs(workspace.connection)
    run = next((run for run in runs if run.status in ("published", "publishing")), None)
    if run is None:
        return None
    again = partial(
        refresh,
        workspace,
        run.model,
        as_of=times.to_datetime(run.as_of),
        horizon=timedelta(milliseconds=run.horizon),
        force=True,
    )
    try:
        recipe, _ = load_model(workspace.saved_run(run).folder)
    except (InputError, OSError, ValueError):
        log.warning("This home lacks the published run's model, so its own settings are used.")
        return again
    Recipe.of(recipe.name, device=workspace.settings.device)  # refused now, while the run stands
    return partial(again, recipe.settings, seed=recipe.seed)


def _not_reached(workspace: Workspace) -> Iterator[str]:
    if workspace.connection.schema.attached:
        yield "Their nodes and relationships in your graph, and their ids on the opt-out list"
    yield from _BEYOND_REACH
    home, inbox = workspace.settings.home, workspace.settings.inbox_folder
    others = [
        *home.iterdir(),
        *(home / "graphs").glob("*"),
        *inbox.glob("*"),
        *rejects.remaining(home),
    ]
    for path in sorted({*others} - {home / "graphs", workspace.folder, inbox}):
        if not (path.parent == home and _holds_no_one(path)):
            yield str(path)


def _holds_no_one(path: Path) -> bool:
    return path.name in _HOLDS_NO_ONE or path.name.startswith(".lease-")
