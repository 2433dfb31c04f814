"""Training networks as tasks, each on the subgraph of its own communities or ego networks."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from swaygraph.history.history import History
from swaygraph.history.shards import Shard, divide, exposure_bounds, with_influencers
from swaygraph.history.workers import ReadAround, Workers
from swaygraph.models.sidl import state_tables
from swaygraph.models.sidl.examples import ExposureCounts
from swaygraph.utils.arrays import Array, Ints
from swaygraph.utils.progress import track

if TYPE_CHECKING:
    from swaygraph.models.sidl.model import Sidl


class _Task(NamedTuple):
    """`model` knows only the groups of the shard's users and of their friends."""

    shard: Shard
    model: "Sidl"


def train_separately(
    model: "Sidl", history: History, group: Ints, workers: Workers
) -> ExposureCounts:
    """Give the model its users' groups and its networks."""
    cost = exposure_bounds(history) + 1
    shards = divide(cost, group, model.exposures_per_task, whole_labels=True)

    def task(users: Ints) -> _Task:
        ego_network = with_influencers(history, users)
        blank = type(model)(model.config, model.seed, model.device)
        blank.state = state_tables.of_groups(history.user_keys[ego_network], group[ego_network])
        return _Task(Shard.of(history, users), blank)

    counts, parts = np.zeros((2, history.n_users), np.int64), []
    results = workers.map(train_subgraph, workers.reader(history), map(task, shards))
    for users, (networks, tally) in zip(track(shards, "training"), results, strict=True):
        counts[:, users] = tally
        parts.append(networks)
    model.state = state_tables.of_groups(history.user_keys, group) | state_tables.merged(parts)
    return ExposureCounts(*counts)


def train_subgraph(read: ReadAround, task: _Task) -> tuple[dict[str, Array], ExposureCounts]:
    history, own = task.shard.extract(read)
    model = type(task.model)(task.model.config, task.model.seed, task.model.device)
    tally = model.fit_networks(history, task.model.group_of(history.user_keys), own)
    networks = state_tables.table(model.state, "network") | state_tables.table(model.state, "row")
    return networks, ExposureCounts(tally.done[own], tally.not_done[own])
