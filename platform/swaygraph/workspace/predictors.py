"""The predictor of the published run, which stays open until another run takes its place."""

from contextlib import suppress
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.history import anomalies
from swaygraph.models.saving import load_model
from swaygraph.schema.layout import InRun
from swaygraph.serving.predictor import Predictor
from swaygraph.serving.run_arrays import RunArrays
from swaygraph.serving.seating import Seating
from swaygraph.store import exclusions
from swaygraph.store.connection import Connection
from swaygraph.store.lease import current_writer
from swaygraph.store.read.present import GraphState, PresentGraph, graph_state, times_since
from swaygraph.workspace.workspace import Workspace

_SEATED_FOR = 60_000
_OPENING = Lock()
# By connection, so that closing a workspace lets go of the files.
_OPEN: WeakKeyDictionary[Connection, "_OpenRun"] = WeakKeyDictionary()


def predictor_of(workspace: Workspace, as_of: str | None = None) -> Predictor:
    """For one question. `as_of` is "present", the default, or "run". Any thread may ask."""
    if as_of not in (None, "present", "run"):
        raise InputError(f"An answer is as of present or run, and not {as_of!r}.")
    connection = workspace.connection
    state = graph_state(connection)
    opened = _current(workspace, connection, state)
    present = None if as_of == "run" else opened.present(connection, state)
    graph = PresentGraph(connection, state, opened.respelled, opened.arrays.history.has_invitations)
    return Predictor(
        opened.run, opened.arrays, graph, present, opened.seating(connection, state, present)
    )


def _current(workspace: Workspace, connection: Connection, state: GraphState) -> "_OpenRun":
    if opened := _OPEN.get(connection):
        if opened.identity == state.identity:
            return opened
        # It serves on while another thread opens the next run, or an erasure refits this one.
        if _OPENING.locked() or (opened.run.id == state.run and current_writer(connection)):
            return opened
    with _OPENING:
        if connection not in _OPEN or _OPEN[connection].identity != state.identity:
            try:
                _OPEN[connection] = _OpenRun(workspace, state)
            except InputError:
                _OPEN.pop(connection, None)
                raise
        return _OPEN[connection]


class _OpenRun:
    def __init__(self, workspace: Workspace, state: GraphState) -> None:
        self.identity, self.run = state.identity, workspace.published_run()
        self.run.require_forecasts()
        self.run.require_counting(workspace.connection.schema.interpretation.counts)
        self.arrays = self._arrays(workspace)
        self._end = max(self.run.as_of, self.arrays.extent.end)
        self._seated: tuple[object, Seating] = None, Seating(None)
        self.respelled = exclusions.listed_otherwise(workspace.connection)
        self._scanned: tuple[tuple[int, int], int] | None = None

    def present(self, connection: Connection, state: GraphState) -> int:
        """Just after the latest action: by the clock, the time since a load would pass for a lull.

        No load tells of the actions in an attached graph. If that is in live use, it is the clock.
        """
        extent, end = self.arrays.extent, self._end
        if state.latest is not None and state.loaded_at > extent.loaded_at:
            if state.latest - end <= anomalies.STRAY_GAP_DAYS * times.DAY:
                return max(end, state.latest)
        elif state.edges == extent.edges or not connection.schema.attached:
            return end
        elif self._is_live(connection):
            return max(end, times.now())
        return max(end, self._end_of_data(connection, state))

    def seating(self, connection: Connection, state: GraphState, present: int | None) -> Seating:
        extent, (moment, seating) = self.arrays.extent, self._seated
        unchanged = (state.edges, state.loaded_at) == (extent.edges, extent.loaded_at)
        if present is None or (unchanged and present == self.run.as_of):
            return Seating(self.arrays.seat_limits)
        # A live graph never stands still. An item that sells a seat is still looked into at once.
        now = present // _SEATED_FOR if self._is_live(connection) else (state, present)
        if moment != now:
            self._seated = _, seating = now, Seating(None)
        return seating

    def _is_live(self, connection: Connection) -> bool:
        is_fresh = self.run.started_at - self._end < times.parse_duration(connection.stale_after)
        return is_fresh and bool(connection.schema.attached)

    def _end_of_data(self, connection: Connection, state: GraphState) -> int:
        """By reading every action, once for each change. It takes them all to tell a stray."""
        change, scanned = (state.edges, state.loaded_at), self._scanned
        if scanned is None or scanned[0] != change:
            later = times_since(connection, self.run.as_of)
            last = anomalies.last_time(np.concatenate([self.arrays.history.times, later]))
            self._scanned = scanned = change, last + 1
        return scanned[1]

    def _arrays(self, workspace: Workspace) -> RunArrays:
        _, model = load_model(self.run.folder, workspace.settings.device)
        if not model.is_outdated():
            with suppress(OSError, KeyError, ValueError, EOFError):
                return RunArrays(self.run.folder / InRun.ARRAYS, model)
        # Late, like all that only fitting needs.
        from swaygraph.workspace.rebuilding import rebuild_arrays

        return rebuild_arrays(workspace, self.run)
