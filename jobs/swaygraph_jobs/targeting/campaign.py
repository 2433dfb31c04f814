"""Did a campaign do anything?"""

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.campaigns import lift
from swaygraph.campaigns.arms import Campaign, Campaigns
from swaygraph.campaigns.effects import Assignment
from swaygraph.errors import InputError
from swaygraph.store.read.contacts import read_contacts
from swaygraph.store.read.extract import GraphSource
from swaygraph.store.read.known_ids import require_item
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.targeting.assignment import import_arms
from swaygraph_jobs.targeting.outcomes import adopters, as_recorded
from swaygraph_jobs.targeting.spillover import effect_columns
from swaygraph_loaders.readers.reading import Input


def campaign(
    workspace: Workspace,
    name: str,
    *,
    arms: Input | None = None,
    item: str | None = None,
    began: times.Time | None = None,
) -> pd.DataFrame:
    """One row: the arms' rates and the `lift`; then the `direct` effect, the `spillover` and the
    `total`, in people and in revenue; and the `predicted_spillover`. All bounds are at 95%.

    With `arms`, it first imports a campaign for the `item` that was drawn elsewhere.
    """
    if arms is not None and item is not None:
        import_arms(workspace, name, arms, str(item), began)
    elif any(given is not None for given in (arms, item, began)):
        raise InputError("To import a campaign, give both --arms and --item.")
    found = _find(workspace, name)
    item = found.design.item
    require_item(workspace.connection, item)
    records = GraphSource(workspace.connection).whole
    present = _present(found.arms(), records.users.index)
    draw = Assignment(present)
    if not ((draw.weight > 0).any() and (draw.weight < 0).any()):
        raise InputError(f"All of one arm of {name!r} have been erased or excluded.")
    history = as_recorded(records)
    came = adopters(history, item)
    if not (acted := present["user"].isin(came.index)).any():
        log.warning("Nobody in either arm has acted. Are the actions since the draw loaded?")
    if history.seats_left[history.items.index.get_loc(item)] <= 0:
        log.warning("%r sold out, so the invited may only have taken other people's seats.", item)
    # A time stands for a whole step of the log's clock, and an undated action may be new.
    earlier = came["time"].between(times.ALWAYS, found.as_of - history.resolution, "right")
    row = {"campaign": name, "item": item} | _lift_columns(draw, acted, weighted=found.imported)
    row["drawn_by"] = "cluster" if "cluster" in present else "person"
    row |= effect_columns(found, present, records, came, came.index[earlier])
    return pd.DataFrame([row])


def _lift_columns(draw: Assignment, acted: pd.Series, weighted: bool) -> dict[str, float]:
    """`weighted` is for arms that not everyone had the same chance to be in."""
    weight = np.abs(draw.weight[draw.unit]) if weighted else np.ones(len(acted))
    columns, arms = {}, []
    for name, rows in (
        ("treated", draw.treated[draw.unit]),
        ("held_out", ~draw.treated[draw.unit]),
    ):
        arms.append(lift.Arm.effective(acted[rows].to_numpy(), draw.unit[rows], weight[rows]))
        columns[name], columns[f"{name}_acted"] = int(rows.sum()), int(acted[rows].sum())
        columns[f"{name}_rate"] = arms[-1].rate
    treated, held_out = arms
    difference = treated.rate - held_out.rate
    low, high = map(float, lift.interval(treated, held_out))
    return columns | {
        "lift": difference,
        "low": low,
        "high": high,
        "detectable_lift": lift.detectable_lift(treated.size, held_out),
        "extra_adopters": difference * columns["treated"],
    }


def campaign_arms(workspace: Workspace, name: str) -> pd.DataFrame:
    """Each `user` in a campaign, whether they are `held_out`, and how they were drawn."""
    return _present(_find(workspace, name).arms(), read_contacts(workspace.connection).index)


def campaigns(workspace: Workspace) -> pd.DataFrame:
    """A row per campaign, oldest first."""
    users, rows = read_contacts(workspace.connection).index, []
    for found in Campaigns(workspace.folder).all():
        design, held = found.design, _present(found.arms(), users)["held_out"]
        drawn_at = times.to_datetime(found.drawn_at)
        rows.append((design.name, design.item, drawn_at, found.run, (~held).sum(), held.sum()))
    columns = ["campaign", "item", "drawn_at", "run", "treated", "held_out"]
    return pd.DataFrame(rows, columns=columns).astype({"run": "Int64"})


def _find(workspace: Workspace, name: str) -> Campaign:
    if (found := Campaigns(workspace.folder).find(name)) is None:
        raise InputError(
            f"There is no campaign {name!r} in {workspace.settings.home}. "
            "`swaygraph campaign` lists them."
        )
    return found


def _present(arms: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    return arms[arms["user"].isin(users)].reset_index(drop=True)
