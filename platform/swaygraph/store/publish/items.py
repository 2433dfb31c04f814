"""A run's figures about items, as properties of their nodes."""

import numpy as np
import pandas as pd

from swaygraph.schema.mapping import RESULT_PROPERTIES, TURNOUT
from swaygraph.store.columns import as_parameters
from swaygraph.store.connection import Connection, Reader, Statement
from swaygraph.store.publish.tolerance import outdated
from swaygraph.store.read.queries import present


class ItemFigures:
    """What the items are to have, by id. Any other item is to have none of our properties."""

    def __init__(self, connection: Connection, figures: pd.DataFrame) -> None:
        ours, turnout = list(RESULT_PROPERTIES["Item"]), list(TURNOUT)
        figures = figures.reindex(columns=["until", *ours])
        # An earlier run may be published again after some of its events have closed.
        figures[turnout] = figures[turnout].mask(figures["until"] <= present(connection))
        self._wanted = figures[ours]
        self._names = list(map(connection.schema.mapping.name, ours))

    def changes(self, nodes: list[int], exact: bool, reader: Reader) -> list[Statement]:
        """What writes the values that differ, on a page of items."""
        rows = reader.row("publish/items_stored", nodes=nodes, names=self._names)["rows"]
        wanted = self._wanted.reindex([item for _, item, _ in rows])
        stored = pd.DataFrame([values for *_, values in rows], columns=wanted.columns, dtype=float)
        differs = np.flatnonzero(outdated(stored, wanted, exact))
        changes = {}
        for at, *values in zip(differs, *as_parameters(wanted.iloc[differs]).values(), strict=True):
            node, _, was = rows[at]
            both = zip(self._names, was, values, strict=True)
            changes[node] = {name: new for name, old, new in both if new != old}
        parameters = {"item": list(changes), "changes": list(changes.values())}
        return [("publish/items", parameters)] if changes else []
