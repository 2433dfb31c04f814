"""Reading and publishing for some users only."""

import numpy as np
import pandas as pd

from swaygraph.history.records import Records
from swaygraph.runs.artifact import Part, Run
from swaygraph.store.columns import as_parameters, write_batches
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import publish
from swaygraph.store.read.extract import GraphSource
from swaygraph.store.runs import record_status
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


def publish_changes(lease: Lease, run: Run, changes: Part, influence: pd.DataFrame) -> None:
    """Publish a saved run that differs from the published one only by `changes`.

    `influence` has the new sums of other users, whose edges into the changed users have moved.
    If this is interrupted, the next writer publishes the run in full.
    """
    record_status(lease, run, "publishing")
    for batch in write_batches(len(influence)):
        lease.run("publish/influence_sums", **as_parameters(influence.iloc[batch]))
    publish(lease, run, changes.split())
