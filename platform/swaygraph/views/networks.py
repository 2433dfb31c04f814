"""The published graph for NetworkX and torch-geometric."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import HeteroData


def as_networkx(users: pd.DataFrame, influences: pd.DataFrame) -> "nx.DiGraph":
    import networkx as nx

    network = nx.DiGraph()
    network.add_nodes_from(zip(users.index, _attributes(users), strict=True))
    values = _attributes(influences.drop(columns=["source", "target"]))
    network.add_edges_from(zip(influences["source"], influences["target"], values, strict=True))
    return network


def as_hetero_data(
    users: pd.DataFrame, influences: pd.DataFrame, forecasts: pd.DataFrame
) -> "HeteroData":
    """Nodes are numbered by sorted id. A missing community is -1, and any other number NaN."""
    import torch
    from torch_geometric.data import HeteroData

    def tensors(rows: pd.DataFrame) -> dict[str, torch.Tensor]:
        return {
            name: torch.tensor(column.to_numpy("float32" if column.dtype.kind == "f" else "int64"))
            for name, column in rows.select_dtypes("number").items()
        }

    ids = {"user": users.index, "item": pd.Index(forecasts["item"].unique()).sort_values()}
    graph = HeteroData()
    for kind, index in ids.items():
        graph[kind].update({"num_nodes": len(index), "id": index.tolist()})
    graph["user"].update(tensors(users.fillna({"community": -1})))
    for edges, rows, tail, head in (
        (("user", "influences", "user"), influences, "source", "target"),
        (("user", "likely_to", "item"), forecasts, "user", "item"),
    ):
        ends = [ids[edges[0]].get_indexer(rows[tail]), ids[edges[2]].get_indexer(rows[head])]
        graph[edges].update({"edge_index": torch.tensor(np.stack(ends)), **tensors(rows)})
    return graph


def _attributes(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Missing values are left out, as NetworkX's algorithms and file formats expect."""
    cells = rows.astype(object).where(rows.notna(), None).to_dict("records")
    return [{name: value for name, value in row.items() if value is not None} for row in cells]
