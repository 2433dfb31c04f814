"""Who will do an item, and by when. These use the published run, whatever its model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.models.cascades.base import CascadeForecaster
from swaygraph.serving.poisson_binomial import chance_of_at_least
from swaygraph.store.read.known_ids import answered_by, require_item, usable_users
from swaygraph.utils.arrays import Floats
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.ingest.escaped_ids import literal_ids
from swaygraph_jobs.scoring.predict import note_special_pairs
from swaygraph_jobs.scoring.published_model import forecaster_of
from swaygraph_loaders.lists import read_pairs, read_users
from swaygraph_loaders.readers.reading import Input

HORIZONS = ("1d", "3d", "7d", "14d", "30d", "90d")
_SOON = times.HOUR


class _Outlook:
    """One item, and some users: by default, all who could still do it."""

    def __init__(self, workspace: Workspace, item: str, users: Input | None) -> None:
        group = None if users is None else read_users(users, literal_ids(workspace))
        run = workspace.published_run()
        require_item(workspace.connection, str(item))
        if group is not None:
            group = usable_users(workspace.connection, group["user"]).to_frame()
        self.forecaster = forecaster_of(workspace, run)
        self.history = history = self.forecaster.history
        named = pd.DataFrame({"user": history.users.index}) if group is None else group
        self.asked = read_pairs(named.assign(item=item))
        if group is None:
            self.asked = self.asked[~history.settled(*history.numbers(self.asked))]

    def chances(self, horizons: Sequence[times.Duration]) -> tuple[pd.DataFrame, list[Floats]]:
        """A row per horizon, shortest first, and for each the chance of every user."""
        lengths = sorted(set(map(times.parse_duration, horizons)))
        if not lengths:
            raise InputError("Give at least one horizon, like 7d.")
        note_special_pairs(self.history, self.asked, lengths[-1])
        rows = [
            (times.format_duration(n), times.to_datetime(self.history.as_of + n)) for n in lengths
        ]
        chances = [self.forecaster.predict(self.asked, length) for length in lengths]
        return pd.DataFrame(rows, columns=["horizon", "until"]), chances


def curve(
    workspace: Workspace, user: str, item: str, horizons: Sequence[times.Duration] = HORIZONS
) -> pd.DataFrame:
    """The chance that the user has first done the item by each time. It never falls."""
    rows, chances = _Outlook(workspace, item, pd.DataFrame({"user": [user]})).chances(horizons)
    return rows.assign(probability=np.concatenate(chances))


def turnout(
    workspace: Workspace,
    item: str,
    users: Input | None = None,
    at_least: int = 1,
    horizons: Sequence[times.Duration] = HORIZONS,
) -> pd.DataFrame:
    """By each time, the expected further adopters, and the chance of `at_least` so many.

    `users`, a table with the column `user`, narrows that from everyone to a group.
    """
    if not 1 <= at_least < 2**63:
        raise InputError("at_least must be 1 or more, and a possible number of people.")
    rows, chances = _Outlook(workspace, item, users).chances(horizons)
    return rows.assign(
        expected=[chance.sum() for chance in chances],
        at_least=at_least,
        probability=[chance_of_at_least(chance, at_least) for chance in chances],
    )


def who_is_next(workspace: Workspace, item: str, limit: int = 10) -> pd.DataFrame:
    """The users likeliest to be the item's very next adopter, with the chance that each is."""
    outlook = _Outlook(workspace, item, None)
    forecaster, history = outlook.forecaster, outlook.history
    answered = answered_by(workspace.connection, str(item))
    asked = outlook.asked[~outlook.asked["user"].isin(answered)]  # also since the run
    user, number = history.numbers(asked)
    # The first hour in which the item is open, if it ever is again.
    soon = int(history.open_window(number, 0)[0].max(initial=history.as_of)) - history.as_of + _SOON
    note_special_pairs(history, asked, soon)
    weight = forecaster.predict(asked, soon)
    if isinstance(forecaster, CascadeForecaster) and weight.any():
        scores = forecaster.next_scores(forecaster.timeline.at_present(user, number))
        weight = np.exp(scores - scores.max())
    ranked = asked[["user"]].assign(probability=weight / max(weight.sum(), 1e-300))[weight > 0]
    return ranked.nlargest(limit, "probability").reset_index(drop=True)
