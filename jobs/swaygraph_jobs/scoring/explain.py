"""Why the published model forecasts what it does."""

import pandas as pd

from swaygraph import times
from swaygraph.workspace.predictors import predictor_of
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.scoring.predict import Id, ids_of_pairs


def explain(
    workspace: Workspace,
    user: Id,
    item: Id,
    horizon: times.Duration | None = None,
    as_of: str | None = None,
) -> pd.DataFrame:
    """A row for the user's own habits, then one per friend who did the item, largest first.

    With `sway`, the contributions add up to the forecast; `influence` is the part of each
    that is not shared taste, and `together` the chance that the two went together. With other
    models, a friend's is how far the forecast falls without them.
    """
    users, items = ids_of_pairs(workspace, [(user, item)])
    predictor = predictor_of(workspace, as_of)
    return predictor.explain(users[0], items[0], predictor.horizon(horizon))
