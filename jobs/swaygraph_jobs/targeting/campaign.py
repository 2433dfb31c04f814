"""Did a campaign do anything?"""

import pandas as pd

from swaygraph import times
from swaygraph.campaigns import lift
from swaygraph.campaigns.arms import Campaign, Campaigns
from swaygraph.errors import InputError
from swaygraph.store.read.contacts import read_contacts
from swaygraph.store.read.known_ids import require_item
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace


def campaign(workspace: Workspace, name: str) -> pd.DataFrame:
    """One row: how many of each arm have done the item by now, and the `lift` in the rate.

    `low` and `high` bound the lift at 95%. `detectable_lift` is the smallest true one that these
    arms would show four times in five. `extra_adopters` is the lift times the treated users.
    """
    found = _find(workspace, name)
    require_item(workspace.connection, found.design.item)
    arms = _present(found.arms(), read_contacts(workspace.connection).index)
    if arms["held_out"].nunique() < 2:
        raise InputError(f"All of one arm of {name!r} have been erased or excluded.")
    history = workspace.snapshot().history()
    acted = history.adoption_time(*history.numbers(arms.assign(item=found.design.item)))
    treated, held_out = (
        lift.Arm(int((acted[rows] < times.NEVER).sum()), int(rows.sum()))
        for rows in (~arms["held_out"], arms["held_out"])
    )
    if not treated.acted + held_out.acted:
        log.warning("Nobody in either arm has acted. Are the actions since the draw loaded?")
    difference = treated.rate - held_out.rate
    low, high = map(float, lift.interval(treated, held_out))
    row = {
        "campaign": name,
        "item": found.design.item,
        "treated": treated.size,
        "treated_acted": treated.acted,
        "treated_rate": treated.rate,
        "held_out": held_out.size,
        "held_out_acted": held_out.acted,
        "held_out_rate": held_out.rate,
        "lift": difference,
        "low": low,
        "high": high,
        "detectable_lift": lift.detectable_lift(treated.size, held_out),
        "extra_adopters": difference * treated.size,
    }
    return pd.DataFrame([row])


def campaign_arms(workspace: Workspace, name: str) -> pd.DataFrame:
    """Each `user` in a campaign, and whether they are `held_out`."""
    return _present(_find(workspace, name).arms(), read_contacts(workspace.connection).index)


def campaigns(workspace: Workspace) -> pd.DataFrame:
    """A row per campaign, oldest first."""
    users, rows = read_contacts(workspace.connection).index, []
    for found in Campaigns(workspace.folder).all():
        design, held = found.design, _present(found.arms(), users)["held_out"]
        drawn_at = times.to_datetime(found.drawn_at)
        rows.append((design.name, design.item, drawn_at, found.run, (~held).sum(), held.sum()))
    columns = ["campaign", "item", "drawn_at", "run", "treated", "held_out"]
    return pd.DataFrame(rows, columns=columns)


def _find(workspace: Workspace, name: str) -> Campaign:
    if (found := Campaigns(workspace.folder).find(name)) is None:
        raise InputError(
            f"There is no campaign {name!r} in {workspace.settings.home}. "
            "`swaygraph campaign` lists them."
        )
    return found


def _present(arms: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    return arms[arms["user"].isin(users)].reset_index(drop=True)
