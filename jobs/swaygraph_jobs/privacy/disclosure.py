"""What is held about one person, and how much each person's friends give away."""

import pandas as pd

import swaygraph_cypher
from swaygraph.analysis.predictability import predictability
from swaygraph.campaigns.arms import Campaigns
from swaygraph.errors import InputError
from swaygraph.store.read.queries import ask_file
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.output.answers import as_frame


def export(workspace: Workspace, user: str | int) -> dict[str, pd.DataFrame]:
    """A table for each kind of thing that is held about the user. None tells what a friend did."""
    held = {
        part: as_frame(ask_file(workspace.connection, f"privacy/export/{part}", user=str(user)))
        for part in sorted(swaygraph_cypher.names("privacy/export"), key="profile".__ne__)
    }
    # A trajectory has no pulls, which would tell where friends' values lie.
    held["values"] = as_frame(
        ask_file(workspace.connection, "queries/values-trajectory", user=str(user))
    )
    drawn = [
        (campaign.design.name, campaign.design.item, held_out)
        for campaign in Campaigns(workspace.folder).all()
        for held_out in campaign.arms().set_index("user")["held_out"].filter([str(user)])
    ]
    held["campaigns"] = pd.DataFrame(drawn, columns=["campaign", "item", "held_out"])
    if all(rows.empty for rows in held.values()):
        raise InputError(f"There is no user {str(user)!r} in the graph.")
    return held


def audit(workspace: Workspace) -> pd.DataFrame:
    """How well each user's actions can be guessed from their friends' alone."""
    return predictability(workspace.snapshot().history())
