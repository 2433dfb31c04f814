"""What an evaluation or a study looks at: the graph, or tables that were never loaded."""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from swaygraph.snapshot import Snapshot
from swaygraph.store.connection import Connection
from swaygraph.store.read.louvain import louvain
from swaygraph.utils.arrays import Ints
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph_loaders.frames import snapshot_of

# The tables that `load` takes, by name, and perhaps "communities": a label per user id.
Data: TypeAlias = Mapping[str, Any] | None


def open_snapshot(workspace: Workspace, data: Data) -> Snapshot:
    """With `data`, the server is started only if communities must be found."""
    if data is None:
        log.info("Reading the graph")
        return workspace.snapshot()
    settings = dict(workspace.settings.mapping.interpretation or {})
    return snapshot_of(louvain=partial(_louvain, workspace), **{"settings": settings, **data})


def _louvain(workspace: Workspace, first: Ints, second: Ints) -> pd.Series:
    if workspace.has_graph():
        return louvain(workspace.connection, first, second)
    with Connection(workspace.stand_in()) as private:
        return louvain(private, first, second)
