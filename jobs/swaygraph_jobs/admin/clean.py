"""Removing all that swaygraph's jobs wrote. Loaded data, and an attached graph's own, stay."""

import shutil
from collections import Counter
from pathlib import Path

import pandas as pd

from swaygraph.schema.layout import InGraph, InHome
from swaygraph.store.lease import Lease
from swaygraph.store.publish import cleaning
from swaygraph.utils import files
from swaygraph.utils.progress import log
from swaygraph.workspace import suppressions
from swaygraph.workspace.workspace import Workspace


def clean(workspace: Workspace, forget_opt_outs: bool = False) -> pd.DataFrame:
    """Returns how many of each thing were removed.

    The exclusion list, excluded categories and the hashes of the erased stay, so that they hold
    for the next refresh, unless `forget_opt_outs` is set.
    """
    removed: Counter[str] = Counter()
    workspace.close()
    # Under the names that it was written with, whatever the settings now say.
    with workspace.connect(None) as connection:
        log.info("Writing to %s", connection.address)
        # With no mark, even what has one of our names is not ours.
        if graph_id := connection.graph_id():
            workspace.make(graph_id)
            with Lease(connection, folder=workspace.settings.home, only_removing=True) as lease:
                removed = cleaning.remove_results(lease)
                folder = workspace.settings.graph_folder(graph_id)
                for saved in filter(Path.exists, (folder / InGraph.RUNS, folder / InGraph.VALUES)):
                    files.discard(saved)
                (folder / InGraph.TRACK_RECORD).unlink(missing_ok=True)
                removed.update(cleaning.leave(lease, forget_opt_outs))
            if connection.graph_id() is None and (folder / InGraph.CAMPAIGNS).exists():
                log.warning(
                    "Campaigns name people. They are left in %s: delete them there.", folder
                )
        if (post_scores := workspace.settings.home / InHome.POST_SCORES).exists():
            shutil.rmtree(post_scores)
        if forget_opt_outs:
            suppressions.forget(workspace.settings)
        removed["indexes and constraints"] = cleaning.drop_indexes(connection)
        names = map(connection.schema.mapping.name, removed)
    return pd.DataFrame({"removed": list(names), "count": list(removed.values())})
