"""Whom to invite so that the most people come."""

import numpy as np
import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.models.registry import require_seed
from swaygraph.runs.artifact import Run
from swaygraph.serving.audience import Terms
from swaygraph.spread.network import Network
from swaygraph.spread.reach import reach
from swaygraph.spread.selection import TARGET, choose_seeds
from swaygraph.store.read.extract import published_influences
from swaygraph.utils.arrays import Floats, Ints
from swaygraph.utils.progress import log
from swaygraph.workspace.predictors import predictor_of
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.targeting.invitees import HeldOut, audience_scorer, named_in, read_invitees
from swaygraph_loaders.readers.reading import Input

ACCEPT_RATE = 0.1  # of an invitation to an item
_TOGETHER_SHARE = 0.01  # of all actions


def seeds(
    workspace: Workspace,
    k: int = 50,
    *,
    item: str | None = None,
    accept_rate: float | None = None,
    only: Input | None = None,
    exclude: Input | None = None,
    horizon: times.Duration | None = None,
    seed: int = 0,
    as_of: str | None = None,
) -> pd.DataFrame:
    """The `k` users to invite, best first, each with the `gain` that they add to those above.

    `spread`, `low` and `high` are for the rows so far. With `item`, they count only those who
    would not have come anyway, and there is `revenue` if it has a price. All `k` have at least
    `guarantee` of the best possible spread.
    """
    if k < 1:
        raise InputError("k must be 1 or more.")
    require_seed(seed)
    rate = _accept_rate(accept_rate, item)
    invitees = read_invitees(workspace, only, exclude)
    users, network, terms = _network(workspace, invitees.index, item, horizon, as_of)
    held_out = HeldOut(workspace, item)
    eligible = held_out.spare(invitees["allowed"], only is not None).reindex(users).to_numpy()
    if not eligible.any():
        raise InputError("Nobody is left to invite. Check --only, --exclude and `contactable`.")
    if eligible.sum() < k:
        log.warning("Only %s users may be invited, so these are all of them.", eligible.sum())

    chosen, guarantee = choose_seeds(network, k, eligible, rate, seed)
    if guarantee < TARGET:
        log.warning("Sampling reached its limit before the usual guarantee of %.2f.", TARGET)
    held_out.note(users[chosen])
    spread = _spread(network, chosen, rate, seed, terms).drop(columns="deviation")
    rows = {
        "rank": spread.index + 1,
        "user": users[chosen],
        "name": invitees["name"].reindex(users[chosen]).array,
        "gain": np.diff(spread["spread"], prepend=0),
    }
    return pd.DataFrame(rows).join(spread).assign(guarantee=guarantee)


def evaluate_seeds(
    workspace: Workspace,
    users: Input,
    *,
    item: str | None = None,
    accept_rate: float | None = None,
    horizon: times.Duration | None = None,
    seed: int = 0,
    as_of: str | None = None,
) -> pd.DataFrame:
    """One row: the expected `spread` of inviting these users, from `low` to `high` at 95%."""
    require_seed(seed)
    rate = _accept_rate(accept_rate, item)
    invitees = read_invitees(workspace, None, None)
    named = named_in(workspace, users, invitees.index, "--evaluate")
    undecided, network, terms = _network(workspace, invitees.index, item, horizon, as_of)
    invited = np.flatnonzero(undecided.isin(invitees.index[named]))
    if not len(invited):
        raise InputError("That list names no user who could still come.")
    if settled := named.sum() - len(invited):
        log.warning("%s of them have done or declined the item, and add nothing.", f"{settled:,}")
    if barred := (named & ~invitees["allowed"]).sum():
        log.warning("%s of them are not contactable, but are counted as invited.", f"{barred:,}")
    row = _spread(network, invited, rate, seed, terms).tail(1).reset_index(drop=True)
    return pd.DataFrame({"seeds": [len(invited)], "accept_rate": rate}).join(row)


def _spread(
    network: Network, invited: Ints, rate: float, seed: int, terms: Terms | None
) -> pd.DataFrame:
    rows = reach(network, invited, rate, seed=seed, seats=terms.seats if terms else np.inf)
    if terms and not np.isnan(terms.price):
        money = rows[["spread", "low", "high"]] * terms.price
        rows[["revenue", "revenue_low", "revenue_high"]] = money
    return rows


def _accept_rate(given: float | None, item: str | None) -> float:
    if given is None and item is not None:
        log.warning("Assuming that %g of invitations are accepted; see --accept-rate.", ACCEPT_RATE)
        return ACCEPT_RATE
    if given is not None and not 0 < given <= 1:
        raise InputError("The accept rate must be a share above 0 and at most 1, like 0.2.")
    return given or 1.0


def _require_signal(run: Run, influences: pd.DataFrame) -> None:
    if run.placebo.get("sign_of_influence", True):
        return
    if influences["together"].isna().all() or run.placebo["together_share"] < _TOGETHER_SHARE:
        raise InputError(
            f"There is nothing to go on in run {run.id}. {run.verdict} "
            "`swaygraph audience` says who is likeliest to come."
        )
    log.warning("There is no sign of influence, so this rests on friends who go together.")


def _network(
    workspace: Workspace,
    everyone: pd.Index,
    item: str | None,
    horizon: times.Duration | None,
    as_of: str | None,
) -> tuple[pd.Index, Network, Terms | None]:
    """The users who could come, the published influence among them, and the item's terms."""
    if item is None and (horizon is not None or as_of is not None):
        raise InputError("--horizon and --as-of need --item: they are about that item's forecast.")
    run, influences = workspace.published_run(), published_influences(workspace.connection)
    _require_signal(run, influences)
    forecast: Floats
    if item is None:
        users, forecast, terms = everyone, np.zeros(len(everyone)), None
    else:
        # Those who came pull their friends through the forecast, which knows how much of that
        # pull is spent. Their ties are left out, or it would count twice.
        scorer = audience_scorer(workspace, predictor_of(workspace, as_of), item, everyone, horizon)
        users, forecast, terms = scorer.users, scorer.demand(), scorer.terms()
        log.info(
            "About %.1f more are expected with no invitation, of today's users",
            min(forecast.sum(), terms.seats),
        )
        if forecast.sum() > terms.seats:
            log.warning("It is expected to sell out anyway, so invitations can add little.")
    network = Network.among(users, influences, terms.days if terms else None)
    if not len(network.source):
        raise InputError(
            f"There is nothing to go on: run {run.id} ({run.model}) has no influence among those "
            "who could come, so no choice of seeds beats another. Load ties and refresh, or ask "
            "`swaygraph audience` who is likeliest to come."
        )
    if influences["high"].isna().all():
        log.warning(
            "%s gives its ties no intervals and may overrate them, so `low` and `high` are rough. "
            "Those of sway are measured.",
            run.model,
        )
    if (shares := run.word_of_mouth) and run.placebo["sign_of_influence"]:
        network = network.with_shared_error(shares["high"][0] / shares["share"][0])
    return users, network.expecting(forecast), terms
