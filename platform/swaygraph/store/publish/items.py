"""A run's figures about items, as properties of their nodes."""

import pandas as pd

from swaygraph.schema.mapping import RESULT_PROPERTIES, TURNOUT
from swaygraph.store.columns import as_parameters
from swaygraph.store.connection import Connection, Reader, Statement
from swaygraph.store.read.queries import present


class ItemFigures:
    """What the items are to have, by id. Any other item is to have none of our properties."""

    def __init__(self, connection: Connection, figures: pd.DataFrame) -> None:
        ours, turnout = list(RESULT_PROPERTIES["Item"]), list(TURNOUT)
        figures = figures.reindex(columns=["until", *ours])
        # An earlier run may be published again after some of its events have closed.
        figures[turnout] = figures[turnout].mask(figures["until"] <= present(connection))
        rows = zip(*as_parameters(figures[ours]).values(), strict=True)
        self._wanted = dict(zip(figures.index.tolist(), rows, strict=True))
        self._names = list(map(connection.schema.mapping.name, ours))

    def changes(self, nodes: list[int], reader: Reader) -> list[Statement]:
        """What writes the values that differ, on a page of items."""
        names, changes = self._names, {}
        found = reader.row("publish/items_stored", nodes=nodes, names=names)
        for node, item, stored in found["rows"]:
            values = zip(names, stored, self._wanted.get(item, [None] * len(names)), strict=True)
            if changed := {name: new for name, old, new in values if new != old}:
                changes[node] = changed
        parameters = {"item": list(changes), "changes": list(changes.values())}
        return [("publish/items", parameters)] if changes else []
