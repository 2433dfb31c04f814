"""Whether the data shows any sign of influence."""

import pandas as pd

from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.evaluation.snapshots import Data, open_snapshot


def shuffle_test(workspace: Workspace, *, seed: int = 0, data: Data = None) -> pd.DataFrame:
    """One row: `sign_of_influence`, the figures behind it, and a `verdict` in plain words."""
    from swaygraph.evaluation import shuffle

    rule = workspace.settings.model_settings.get("sway", {}).get("fast_follows", "auto")
    found = shuffle.run_shuffle_test(open_snapshot(workspace, data), seed, fast_follows=rule)
    return pd.DataFrame([found])
