"""Reading the published answers."""

from typing import Any

import pandas as pd

from swaygraph.store.read.extract import published_influences
from swaygraph.store.read.queries import QueryResult, ask, ask_cypher, listing
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace


def queries() -> pd.DataFrame:
    """The named queries, with their parameters and what they answer."""
    return as_frame(listing())


def query(workspace: Workspace, name: str, /, **parameters: object) -> pd.DataFrame:
    """Run a named query, such as query("influencers", user="ada", limit=5)."""
    return as_frame(ask(workspace.connection, name, parameters))


def cypher(workspace: Workspace, text: str, /, **parameters: Any) -> pd.DataFrame:
    """Run your own read-only Cypher."""
    return as_frame(ask_cypher(workspace.connection, text, parameters))


def export_influence(workspace: Workspace) -> pd.DataFrame:
    """Every published INFLUENCES edge, by source and target."""
    edges = published_influences(workspace.connection)
    if edges.empty:
        log.warning("No influence is published. Load some ties, then run `swaygraph refresh`.")
    return edges


def as_frame(answer: QueryResult) -> pd.DataFrame:
    # Column by column, so that integers beside a null do not turn into floats.
    cells = pd.DataFrame(answer.rows, columns=answer.columns, dtype=object)
    whole = [n for n, column in cells.items() if pd.api.types.infer_dtype(column) == "integer"]
    return cells.astype({n: "Int64" for n in whole if cells[n].hasnans}).infer_objects()
