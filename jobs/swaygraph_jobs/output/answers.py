"""Reading the published answers."""

from typing import Any

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.scoring.top_k import ITEMS_PER_USER
from swaygraph.store.read.contacts import read_contacts
from swaygraph.store.read.extract import published_influences
from swaygraph.store.read.published import published_forecasts
from swaygraph.store.read.queries import QueryResult, ask, ask_cypher, listing
from swaygraph.store.read.scenes import to_paste
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace


def queries() -> pd.DataFrame:
    """The named queries, with their parameters and what they answer."""
    return as_frame(listing())


def query(workspace: Workspace, name: str, /, **parameters: object) -> pd.DataFrame:
    """Run a named query, such as query("influencers", user="ada", limit=5)."""
    return as_frame(ask(workspace.connection, name, parameters))


def query_text(workspace: Workspace, name: str, /, **parameters: object) -> str:
    """A named query's Cypher with these values written in, to paste into Neo4j Browser."""
    return to_paste(workspace.connection, name, parameters)


def cypher(workspace: Workspace, text: str, /, **parameters: Any) -> pd.DataFrame:
    """Run your own read-only Cypher."""
    return as_frame(ask_cypher(workspace.connection, text, parameters))


def export_influence(workspace: Workspace) -> pd.DataFrame:
    """Every published INFLUENCES edge, by source and target."""
    edges = published_influences(workspace.connection)
    if edges.empty:
        log.warning("No influence is published. Load some ties, then run `swaygraph refresh`.")
    return edges


def export_forecasts(
    workspace: Workspace, top: int = ITEMS_PER_USER, contactable_only: bool = True
) -> pd.DataFrame:
    """Each user's likeliest items that are still open to them: user, rank, item and probability."""
    if not 1 <= top <= ITEMS_PER_USER:
        raise InputError(
            f"top must be from 1 to {ITEMS_PER_USER}, which is how many a refresh stores for each "
            "user. `predict` scores any other pairs."
        )
    workspace.published_run().require_forecasts()
    users = read_contacts(workspace.connection)
    if contactable_only and (left_out := int((~users["contactable"]).sum())):
        log.info("Leaving out %s users who are not contactable", f"{left_out:,}")
        users = users[users["contactable"]]
    rows = published_forecasts(workspace.connection, users.index)
    rows["rank"] = rows.groupby("user").cumcount() + 1
    columns = ["user", "rank", "item", "probability"]
    return rows.loc[rows["rank"] <= top, columns].reset_index(drop=True)


def as_frame(answer: QueryResult) -> pd.DataFrame:
    # Column by column, so that integers beside a null do not turn into floats.
    cells = pd.DataFrame(answer.rows, columns=answer.columns, dtype=object)
    whole = [n for n, column in cells.items() if pd.api.types.infer_dtype(column) == "integer"]
    return cells.astype({n: "Int64" for n in whole if cells[n].hasnans}).infer_objects()
