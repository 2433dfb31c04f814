"""A run's input figures, less the share of what has since been taken out on purpose."""

from swaygraph.errors import InputError
from swaygraph.runs.artifact import Run
from swaygraph.runs.input_stats import input_figures
from swaygraph.snapshot import RecordSource, Snapshot
from swaygraph.store import exclusions
from swaygraph.store.connection import Connection
from swaygraph.store.read.extract import GraphSource


def figures_of(source: RecordSource, as_of: int, horizon: int) -> dict[str, float]:
    """What the gate would record of this input. Nothing, if no run could be made from it."""
    try:
        return input_figures(Snapshot(source, as_of).history(), horizon)
    except InputError:
        return {}


def discounted(run: Run, *sources: RecordSource) -> dict[str, float]:
    """The run's input figures, less what the first source has and the second lacks.

    Only that comes off, so that input which has collapsed anyway is still refused.
    """
    before, after = (figures_of(each, run.as_of, run.horizon) for each in sources)
    inputs = dict(run.inputs)
    for name in inputs.keys() & before.keys() & after.keys():
        # Of input that has grown since, the run saw only a part.
        seen = inputs[name] / before[name] if before[name] > inputs[name] > 0 else 1
        inputs[name] -= seen * (before[name] - after[name])
    return inputs


def without_withdrawn(run: Run, connection: Connection) -> dict[str, float]:
    """The run's input figures, less the users and categories opted out or excluded since."""
    users = exclusions.listed(connection, exclusions.BARRED)
    users = users.intersection(run.table("users")["user"].array)
    if users.empty and set(exclusions.categories(connection)) <= set(run.excluded_categories):
        return run.inputs
    after = GraphSource(connection)
    before = GraphSource(connection, after.left_out.difference(users), run.excluded_categories)
    return discounted(run, before, after)
