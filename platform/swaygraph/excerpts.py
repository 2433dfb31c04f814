"""A snapshot of a history that is already in hand: a subgraph, or one with some actions hidden."""

from collections.abc import Callable

import pandas as pd

from swaygraph.history.history import History
from swaygraph.snapshot import Scope, Snapshot


class Excerpt(Snapshot):
    """It keeps the history's numbering, and asks for communities only if a model does."""

    def __init__(self, history: History, communities: Callable[[], pd.Series]) -> None:
        self.as_of = history.as_of
        self._history = history
        self._communities = communities

    def history(self, scope: Scope = None) -> History:
        assert scope is None, "an excerpt is already a scope"
        return self._history

    def communities(self) -> pd.Series:
        return self._communities()
