"""Where a job's tasks run: in this process, unless `RayWorkers` stands in."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

import pandas as pd

from swaygraph.history.history import History

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

# From user ids, to a history that holds them, those who can influence them, and their actions.
ReadAround = Callable[[pd.Index], History]


class Workers:
    """This process, one task after another."""

    @property
    def count(self) -> int:
        """How many tasks can run at once."""
        return 1

    def map(
        self, work: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """`work(shared, task)` for each task, in order.

        `work` is a module's function. It may be run twice, and may change neither argument.
        """
        return map(partial(work, shared), tasks)

    def reader(self, history: History) -> ReadAround:
        """What a task calls to get its own part of this history."""
        return lambda users: history.around(history.users.index.get_indexer(users))


HERE = Workers()
