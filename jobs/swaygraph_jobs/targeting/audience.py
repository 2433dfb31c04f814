"""Whom to invite to an item: everyone who may be, likeliest first."""

from contextlib import nullcontext
from dataclasses import asdict

import pandas as pd

from swaygraph import times
from swaygraph.campaigns.arms import Campaign, Campaigns, Design
from swaygraph.errors import InputError
from swaygraph.models.registry import require_seed
from swaygraph.utils.progress import log
from swaygraph.workspace.predictors import predictor_of
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing
from swaygraph_jobs.targeting.assignment import draw_arms
from swaygraph_jobs.targeting.invitees import HeldOut, audience_scorer, read_invitees
from swaygraph_loaders.readers.reading import Input

HOLDOUT = 0.1


def audience(
    workspace: Workspace,
    item: str,
    top: int | None = None,
    *,
    only: Input | None = None,
    exclude: Input | None = None,
    horizon: times.Duration | None = None,
    campaign: str | None = None,
    holdout: float | None = None,
    clusters: bool | None = None,
    seed: int = 0,
    as_of: str | None = None,
) -> pd.DataFrame:
    """A row per user who may be invited, scored on the graph as it is now, with the reasons.

    With `campaign`, a random share of those rows is held out, and both arms are saved.
    `clusters` says whether to draw friends together. By default that is done where it matters.
    """
    if top is not None and top < 1:
        raise InputError("top must be 1 or more.")
    if clusters is not None and campaign is None:
        raise InputError("--clusters and --no-clusters need --campaign: they are about its draw.")
    design = _design(campaign, item, holdout, top, seed)
    predictor = predictor_of(workspace, as_of)
    # The lease keeps two draws of one name apart, and an erased user out of the arms.
    with writing(workspace) if design else nullcontext():
        earlier = design and _drawn_before(Campaigns(workspace.folder), design, clusters)
        invitees = read_invitees(workspace, only, exclude)
        scorer = audience_scorer(workspace, predictor, item, invitees.index, horizon)
        held_out = HeldOut(workspace, item)
        allowed = held_out.spare(invitees["allowed"], only is not None)
        rows = scorer.ranked()
        rows = rows[allowed.reindex(rows.index)]
        log.info("%s of %s users may be invited", f"{len(rows):,}", f"{len(invitees):,}")
        if earlier:
            rows = _treated(rows, earlier.arms())
        elif design:
            arms = draw_arms(
                workspace, design, rows.index[:top], invitees.index, predictor, clusters
            )
            rows = _treated(rows, arms)
        else:
            rows = rows[:top]
    held_out.note(rows.index)
    table = invitees.loc[rows.index, ["name"]].join(scorer.with_reasons(rows))
    table = table.rename_axis("user").reset_index()
    table.insert(0, "rank", table.index + 1)
    return table.assign(as_of=predictor.dated(len(table)))


def _design(
    name: str | None, item: str, holdout: float | None, top: int | None, seed: int
) -> Design | None:
    if name is None:
        if holdout is not None:
            raise InputError("--holdout needs --campaign, the name to save the arms under.")
        return None
    require_seed(seed)
    share = HOLDOUT if holdout is None else float(holdout)
    return Design(name, item, share, top and int(top), int(seed))


def _drawn_before(campaigns: Campaigns, design: Design, clusters: bool | None) -> Campaign | None:
    if (earlier := campaigns.find(design.name)) is None:
        return None
    if earlier.imported:
        raise InputError(f"The arms of {design.name!r} were imported. Choose another name.")
    drawn = f"The campaign {design.name!r} was drawn at {times.format_time(earlier.drawn_at)}"
    other = asdict(earlier.design).items() - asdict(design).items()
    if clusters not in (None, clustered := "cluster" in earlier.arms()):
        other.add(("clusters", clustered))
    if other:
        settings = ", ".join(f"{name} {value!r}" for name, value in sorted(other))
        raise InputError(f"{drawn}, with {settings}. Repeat that, or choose another name.")
    log.warning("%s, and its arms stand. This lists its treated users who are eligible.", drawn)
    return earlier


def _treated(rows: pd.DataFrame, arms: pd.DataFrame) -> pd.DataFrame:
    held = arms["held_out"]
    log.info("%s are treated and %s held out", f"{(~held).sum():,}", f"{held.sum():,}")
    return rows[rows.index.isin(arms.loc[~held, "user"])]
