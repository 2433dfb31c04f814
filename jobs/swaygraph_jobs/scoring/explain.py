"""Why the published model forecasts what it does."""

import pandas as pd

from swaygraph import times
from swaygraph.history import exposures
from swaygraph.serving.explanations import causes
from swaygraph.store.read.known_ids import require_item, usable_users
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.scoring.predict import note_special_pairs
from swaygraph_jobs.scoring.published_model import forecaster_of
from swaygraph_loaders.lists import read_pairs

_COLUMNS = ["cause", "user", "acted_at", "contribution", "influence", "together"]


def explain(
    workspace: Workspace, user: str, item: str, horizon: times.Duration | None = None
) -> pd.DataFrame:
    """A row for the user's own habits, then one per friend who did the item, largest first.

    With `sway`, the contributions add up to the forecast; `influence` is the part of each
    that is not shared taste, and `together` the chance that the two went together. With other
    models, a friend's is how far the forecast falls without them.
    """
    asked = read_pairs(pd.DataFrame({"user": [user], "item": [item]}))
    run = workspace.published_run()
    require_item(workspace.connection, asked["item"].item())
    usable_users(workspace.connection, asked["user"])
    length = run.horizon if horizon is None else times.parse_duration(horizon)
    forecaster = forecaster_of(workspace, run)
    history = forecaster.history
    note_special_pairs(history, asked, length)

    forecast = forecaster.predict(asked, length)[0]
    pair = exposures.of_pairs(history, *history.numbers(asked))
    own, friends = causes(forecaster, pair, length)
    habits = pd.DataFrame({"cause": ["own habits"], "contribution": own if forecast else 0.0})
    friends = friends.assign(cause="friend")[: None if forecast else 0]
    rows = pd.concat([habits, friends], ignore_index=True)
    return rows[_COLUMNS].assign(forecast=forecast)
