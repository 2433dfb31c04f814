"""Erasing users from the graph and from the home, for good."""

from collections.abc import Callable, Iterator
from math import isclose

import pandas as pd

from swaygraph.errors import InputError, RefusedError
from swaygraph.models import saving
from swaygraph.schema.layout import InHome, InRun
from swaygraph.store import exclusions
from swaygraph.store.read.extract import GraphSource
from swaygraph.store.runs import published_among, recorded_runs
from swaygraph.utils.manifests import read_manifest
from swaygraph.utils.progress import log
from swaygraph.workspace import erasure, inboxes, rejects, suppressions
from swaygraph.workspace.discounts import figures_of
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.pipeline.refresh import Plan, configured, learn_and_publish
from swaygraph_jobs.privacy.exclude import UserIds, ids_of

_BEYOND_REACH = [
    "Your input files",
    "Dumps and other backups. Only `db restore` in this home erases these users again",
    "Reports, exports and invitation lists that were written with --out",
    "The database's store files and logs, which keep deleted values until they are overwritten",
    "Other homes that use this graph: run the same erase in each",
    "Mentions of these users in other people's posts",
]


def erase(workspace: Workspace, users: UserIds) -> pd.DataFrame:
    """Remove the users and all that could hold them, and then refit the published model once.

    Returns what was `removed`, with a count, what was `not refitted`, and what was `not reached`.
    """
    ids = ids_of(users)
    if ids.empty:
        raise InputError("Name at least one user to erase.")
    with writing(workspace) as lease:
        refit = refitting(workspace)
        ids = exclusions.respelled(lease.connection, ids).unique()
        workspace.tombstones.add(lease, ids)
        gone = erasure.carry_out(lease, workspace.settings)
    if unknown := len(ids) - gone["users"]:
        log.warning("%d of these were not in the graph. They are kept out all the same.", unknown)
    obstacle = refit()
    if workspace.connection.schema.attached:
        gone["users' results"] = gone.pop("users")
    rows: list[tuple[str, str, int | None]] = [
        ("removed", what, count) for what, count in gone.items()
    ]
    rows += [("not refitted", obstacle, None)] if obstacle else []
    rows += [("not reached", what, None) for what in _not_reached(workspace)]
    return pd.DataFrame(rows, columns=["outcome", "what", "count"]).astype({"count": "Int64"})


def refitting(workspace: Workspace) -> Callable[[], str | None]:
    """Check that the published run can be made again. The result does so, or says why not."""
    run = published_among(recorded_runs(workspace.connection), even_partly=True)
    if run is None:
        return lambda: None
    # A device that cannot be used is refused now, while the model stands.
    try:
        saved = read_manifest(workspace.saved_run(run).folder / InRun.RECIPE, saving.FORMAT)
    except (InputError, OSError, ValueError):
        log.warning("This home lacks the published run's model, so its own settings are used.")
        recipe = configured(workspace, run.model)
    else:
        made = saved["recipe"]
        recipe = configured(workspace, run.model, made["settings"], seed=made["seed"])

    def refit() -> str | None:
        try:
            force = _was_forced_on_this_input(workspace)
            # It keeps the run's start, so that it hides neither its age nor a later refusal.
            plan = Plan(recipe, run.as_of, run.horizon, run.started_at, force)
            learn_and_publish(workspace, plan)
        except RefusedError:
            cause = " ".join(recorded_runs(workspace.connection)[0].objections)
        except InputError as error:
            cause = str(error)
        else:
            return None
        obstacle = f"The answers of run {run.id} stay, without the erased users. {cause}"
        log.warning("Nothing was refitted. %s", obstacle)
        return obstacle

    return refit


def _was_forced_on_this_input(workspace: Workspace) -> bool:
    """The operator's --force holds for the input that they saw, less the erased, and no other."""
    run = published_among(recorded_runs(workspace.connection), even_partly=True)
    if not (run and run.objections):
        return False
    figures = figures_of(GraphSource(workspace.connection), run.as_of, run.horizon)
    shared = figures.keys() & run.figures.keys()
    return bool(shared) and all(isclose(figures[n], run.figures[n], abs_tol=1e-9) for n in shared)


def _not_reached(workspace: Workspace) -> Iterator[str]:
    if workspace.connection.schema.attached:
        yield "Their nodes and relationships in your graph, and their ids on the opt-out list"
    yield from _BEYOND_REACH
    home, watched = workspace.settings.home, inboxes.known(workspace.settings)
    folders = {home, home / InHome.GRAPHS, home / InHome.SUPPRESSIONS, *watched}
    others = {path for folder in folders for path in folder.glob("*")} | {*rejects.remaining(home)}
    reached = {workspace.folder, suppressions.file_of(workspace.connection, workspace.settings)}
    for name in InHome.that_are("impersonal", "cleared"):
        reached.update(home.glob(name.value))
    yield from map(str, sorted(others - folders - reached))
