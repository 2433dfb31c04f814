"""Reading the graph around some users, for an update."""

import numpy as np
import pandas as pd

from swaygraph.history.records import Records
from swaygraph.store.read.extract import GraphSource
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Ints


class EgoSource(GraphSource):
    """Its subgraphs come with every item, since an event needs no actions to be forecast."""

    def reached_by(self, users: pd.Index) -> pd.Index:
        """Those whom these users have ever been able to influence."""
        if self._connection.schema.interpretation.ties.derive:
            history = self.whole.history(NEVER - 1)
            ids, (source, target) = history.users.index, history.ties[:2]
            return ids[np.unique(target[ids.isin(users)[source]])]
        found = self._connection.row("extract/reached", ids=users.tolist())["user"]
        return pd.Index(found, dtype="str").difference(self.left_out)

    def _read(self, user_nodes: Ints, every_item: bool) -> Records:
        return super()._read(user_nodes, every_item=True)
