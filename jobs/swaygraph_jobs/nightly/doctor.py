"""Quick checks of all that a refresh needs, before it spends an hour finding out."""

import os
import shutil
from collections.abc import Callable
from typing import Literal

import pandas as pd
import psutil

from swaygraph import times
from swaygraph.errors import InputError, SwaygraphError
from swaygraph.evaluation.backtest import require_dated_actions
from swaygraph.models.registry import Recipe
from swaygraph.server import memory
from swaygraph.snapshot import Snapshot
from swaygraph.store import footprint, probes
from swaygraph.store.connection import is_older
from swaygraph.store.read.extract import GraphSource
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.nightly.timetable import Timetable

Finding = tuple[Literal["ok", "warning", "failed"], str]
_GIB = 2**30


def doctor(workspace: Workspace) -> pd.DataFrame:
    """A row per check: its `result` (ok, warning or failed) and a `detail`. Changes no data."""
    rows = [(name, *_run(check, workspace)) for name, check in _BASICS.items()]
    if rows[-1][1] != "failed" and workspace.has_graph():
        rows += [(name, *_run(check, workspace)) for name, check in _ON_THE_SERVER.items()]
    return pd.DataFrame(rows, columns=["check", "result", "detail"])


def _run(check: Callable[[Workspace], Finding], workspace: Workspace) -> Finding:
    try:
        return check(workspace)
    except (SwaygraphError, OSError) as error:
        return "failed", str(error)


def check_settings(workspace: Workspace) -> Finding:
    settings = workspace.settings
    Recipe.of(settings.model, settings.model_settings.get(settings.model), device=settings.device)
    Timetable(settings.cron, settings.timezone)
    for duration in (settings.horizon, settings.stale_after):
        times.parse_duration(duration)
    return "ok", f"{settings.model}, {settings.horizon} ahead"


def _disk(workspace: Workspace) -> Finding:
    home = workspace.settings.home
    folder = next(path for path in (home, *home.parents) if path.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        return "failed", f"Cannot write in {folder}. Choose another --home."
    free = shutil.disk_usage(folder).free / _GIB
    return "ok" if free >= 1 else "warning", f"{free:,.1f} GiB free for {home}"


def _server(workspace: Workspace) -> Finding:
    try:
        workspace.require_graph()
    except InputError as error:
        return "warning", str(error)
    version = probes.neo4j_version(workspace.connection)
    found = f"Neo4j {version} at {workspace.connection.address}"
    if is_older(version, (5, 26)):
        return "warning", f"{found}; only 5.26 and later are tested"
    return "ok", found


def _gds(workspace: Workspace) -> Finding:
    version = probes.gds_version(workspace.connection)
    return "ok", version or "none; the private server finds communities"


def _privileges(workspace: Workspace) -> Finding:
    probes.try_writing(workspace.connection)
    return "ok", "may write"


def _mapping(workspace: Workspace) -> Finding:
    footprint.require_free_names(workspace.connection)
    if not workspace.connection.schema.attached:
        return "ok", "no graph is attached"
    # No load has checked this data, so it is read just as a refresh reads it.
    source = GraphSource(workspace.connection)
    require_dated_actions(Snapshot(source).history())
    doubts = source.doubts
    return ("warning", " ".join(doubts)) if doubts else ("ok", "every mapped value can be read")


def _server_memory(workspace: Workspace) -> Finding:
    if probes.gds_version(workspace.connection) is None:
        return "ok", "Louvain does not run on this server"
    needed, there = probes.louvain_heap(workspace.connection)
    return _compare(needed, there, "of heap for Louvain, by GDS's estimate")


def _own_memory(workspace: Workspace) -> Finding:
    sizes = probes.graph_size(workspace.connection)
    needed = _GIB + 150 * sizes.actions + 300 * sizes.arcs + 2_000 * sizes.users
    there = min(psutil.virtual_memory().available, memory.of_machine())
    return _compare(needed, there, "for a refresh, by a rule of thumb")


def _data(workspace: Workspace) -> Finding:
    sizes = probes.graph_size(workspace.connection)
    dated, linked = probes.dated_and_linked(workspace.connection)
    if not sizes.actions:
        return "warning", "There are no actions yet. Load some."
    if not dated:
        return "failed", "No action has a time, and forecasts need to know what came first."
    if not sizes.arcs and workspace.connection.schema.interpretation.ties.derive:
        return "ok", f"{sizes.users:,} users, {sizes.actions:,} actions, and derived ties"
    if not sizes.arcs:
        return "warning", "There are no ties, so a refresh writes forecasts only."
    if not linked:
        return "warning", "No user has both ties and actions. Do the files use the same ids?"
    ties = sizes.friends + sizes.follows
    return "ok", f"{sizes.users:,} users, {ties:,} ties, {sizes.actions:,} actions"


def _compare(needed: int, there: int, purpose: str) -> Finding:
    detail = f"{needed / _GIB:.1f} GiB {purpose}; {there / _GIB:.1f} GiB is there"
    return "ok" if needed < there else "warning", detail


_BASICS = {"settings": check_settings, "disk": _disk, "server": _server}
_ON_THE_SERVER = {
    "gds": _gds,
    "privileges": _privileges,
    "mapping": _mapping,
    "server memory": _server_memory,
    "own memory": _own_memory,
    "data": _data,
}
