"""Who may be invited."""

from functools import partial

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.campaigns.arms import Campaigns
from swaygraph.errors import InputError
from swaygraph.serving.audience import AudienceScorer
from swaygraph.serving.predictor import Predictor
from swaygraph.store.read.consistency import between_loads
from swaygraph.store.read.contacts import read_contacts
from swaygraph.utils.arrays import Bools
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.ingest.escaped_ids import literal_among
from swaygraph_loaders.lists import read_users
from swaygraph_loaders.readers.reading import Input


def read_invitees(workspace: Workspace, only: Input | None, exclude: Input | None) -> pd.DataFrame:
    """Every user who is not excluded, by sorted id: their `name`, and whether `allowed`."""
    users = read_contacts(workspace.connection)
    allowed = users.pop("contactable").to_numpy()
    if only is not None:
        allowed = allowed & named_in(workspace, only, users.index, "--only")
    if exclude is not None:
        allowed = allowed & ~named_in(workspace, exclude, users.index, "--exclude")
    return users.assign(allowed=allowed)


def audience_scorer(
    workspace: Workspace,
    predictor: Predictor,
    item: str,
    everyone: pd.Index,
    horizon: times.Duration | None,
) -> AudienceScorer:
    """Refuses an item that has closed."""
    run, as_of, now = predictor.run, predictor.as_of, times.now()
    log.info("Scoring with run %d (%s), as of %s", run.id, run.model, times.format_time(as_of))
    read = partial(predictor.audience, everyone, str(item), predictor.horizon(horizon))
    scorer = between_loads(workspace.connection, read)
    if scorer.closes <= max(as_of, now):
        closed = f"{item!r} closed at {times.format_time(scorer.closes)}"
        is_fresh = now - as_of < times.parse_duration(workspace.settings.stale_after)
        if scorer.closes <= as_of or is_fresh:
            raise InputError(f"{closed}, so there is nobody to invite.")
        log.warning("%s. The data is older than that, so this answers as of its end.", closed)
    return scorer


def named_in(workspace: Workspace, source: Input, users: pd.Index, option: str) -> Bools:
    """Which users a list names."""
    listed = read_users(source, lambda cells, _: literal_among(cells, users), workspace.settings)
    given = listed["user"]
    if unknown := int((~given.isin(users)).sum()):
        counts = f"{unknown:,} of {len(given):,}"
        log.warning("%s ids in %s match no user, or an excluded one.", counts, option)
    return np.asarray(users.isin(given))


class HeldOut:
    """Those who are held out in an item's campaigns. Inviting them would blur the lift."""

    def __init__(self, workspace: Workspace, item: str | None) -> None:
        found = [] if item is None else Campaigns(workspace.folder).all()
        self._users = {
            campaign.design.name: campaign.arms().query("held_out")["user"]
            for campaign in found
            if campaign.design.item == item
        }

    def spare(self, allowed: pd.Series, named: bool) -> pd.Series:
        """To invite them takes a list, `named`, of only them."""
        held = allowed.index.isin([user for users in self._users.values() for user in users])
        if named and not (allowed & ~held).any():
            return allowed
        if spared := (allowed & held).sum():
            log.info(
                "Leaving out %s users who are held out in a campaign for this item", f"{spared:,}"
            )
        return allowed & ~held

    def note(self, listed: pd.Index) -> None:
        for name, users in self._users.items():
            if held := int(users.isin(listed).sum()):
                log.warning(
                    "%s of these users are held out in the campaign %r, and inviting them would "
                    "blur its lift. `swaygraph campaign --held-out` writes a list for --exclude.",
                    *(f"{held:,}", name),
                )
