"""Between refreshes: take in users who have joined, retraining only the networks around them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from swaygraph import times
from swaygraph.errors import InputError
from swaygraph.history.history import History
from swaygraph.models.saving import load_model, save_model
from swaygraph.runs.artifact import Part, Run
from swaygraph.scoring import incremental
from swaygraph.scoring.batch import predict_all
from swaygraph.snapshot import Excerpt
from swaygraph.store.publish.predictions import publish, published_setup
from swaygraph.store.read.egos import EgoSource
from swaygraph.store.read.extract import node_numbers
from swaygraph.store.runs import recorded_runs, reserve_id
from swaygraph.utils.files import atomically
from swaygraph.utils.progress import log
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing

if TYPE_CHECKING:  # SIDL imports torch, which most commands can do without
    from swaygraph.models.sidl.model import Sidl


def update(workspace: Workspace, users: str | Sequence[str] | None = None) -> pd.DataFrame:
    """Update the published run for some users; by default, for all who have joined since.

    Returns one row about the run that is published afterwards.
    """
    from swaygraph.models.sidl.variants import CommunitySidl, LocalSidl

    with writing(workspace) as lease:
        run = workspace.published_run()
        run.require_forecasts()
        recipe, model = load_model(run.folder, workspace.settings.device)
        if not isinstance(model, LocalSidl | CommunitySidl):
            raise InputError(
                f"Run {run.id} is of {run.model}, which has no part that can be retrained alone. "
                "Run `swaygraph refresh`; `update` is for l-sidl, ic-sidl, cc-sidl and ifc-sidl."
            )
        if any(other.status == "publishing" for other in recorded_runs(lease.connection)):
            raise InputError("The graph holds a half-published run. Run `swaygraph refresh`.")
        source = EgoSource(lease.connection)
        before = Part(*map(run.table, Part._fields))
        present = node_numbers(lease.connection, "users").index.difference(source.left_out)
        asked = _asked(users, present, before)
        changes = _retrain_around(source, model, run, before, asked)
        if changes is None:
            log.info("Nobody new has a tie or an action. Nothing was changed.")
            return _summary(run, incremental.only_users(before, asked[:0]))

        number = reserve_id(lease)
        as_of = int(model.state["retrained_as_of"])
        folder = workspace.run_folder(number)
        after = incremental.patched(before, changes, present)
        with atomically(folder) as draft:
            # It keeps the refresh's start, so that updates never hide that the rest is stale.
            updated = replace(run, id=number, as_of=as_of, inputs=run.inputs | {"updated": 1.0})
            updated.write(after.split(), run.items(), draft)
            save_model(recipe, model, draft)

        run = Run.open(folder)
        publish(lease, run, published_setup(lease.connection))
    return _summary(run, incremental.only_users(after, pd.Index(changes.users["user"])))


def _asked(users: str | Sequence[str] | None, present: pd.Index, before: Part) -> pd.Index:
    if users is None:
        return present.difference(before.users["user"])
    asked = pd.Index([users] if isinstance(users, str) else list(users), dtype="str").unique()
    if len(missing := asked.difference(present)):
        raise InputError(
            f"{len(missing):,} of these users are not loaded, or are excluded (the first is "
            f"{missing[0]!r}). Nothing was changed."
        )
    return asked


def _retrain_around(
    source: EgoSource, model: "Sidl", run: Run, before: Part, asked: pd.Index
) -> Part | None:
    """Retrain the model in place, and give the new answers of all whom that concerns."""
    from swaygraph.models.sidl.retraining import groups_to_retrain, retrain

    reached = source.reached_by(asked)
    near = _latest(source, asked.union(reached), run.as_of)
    published = before.users.set_index("user")["community"]
    # A friend who has no answers yet either is taken in too.
    changed = asked.union(reached.difference(published.dropna().index))
    changed = changed.intersection(near.users.index)
    if changed.empty:
        return None
    reached = reached.intersection(near.users.index)
    communities = incremental.place_newcomers(published, near, changed)
    groups = groups_to_retrain(model, changed, reached, communities)

    concerned = groups.index.union(reached)
    log.info("Retraining %d networks, for %d users", groups.nunique(), len(groups))
    records = source.read_around(concerned.tolist()) if model.separable else source.whole
    history = records.history(near.as_of)
    concerned = concerned.intersection(history.users.index)
    retrain(model, history, groups, concerned, run.horizon)
    forecaster = model.forecaster(Excerpt(history, communities.dropna))
    answers = predict_all(forecaster, run.horizon, history.users.index, communities).whole()
    return incremental.only_users(answers, concerned)


def _latest(source: EgoSource, users: pd.Index, earliest: int) -> History:
    """The users' subgraph, just after its last action or new tie."""
    records = source.read_around(users.tolist())
    since = records.ties.since
    last_tie = int(since.max(initial=times.ALWAYS, where=since < times.now()))
    return records.history(max(earliest, records.last_time + 1, last_tie + 1))


def _summary(run: Run, changes: Part) -> pd.DataFrame:
    row = {"run": run.id, "model": run.model, "as_of": times.to_datetime(run.as_of)}
    return pd.DataFrame([row | {name: len(rows) for name, rows in changes._asdict().items()}])
