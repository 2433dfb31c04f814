"""The world as of one time: all that a model may see."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.history.history import History, pair_codes
from swaygraph.history.kinds import Log, in_order
from swaygraph.history.records import Records
from swaygraph.history.seats import Seats
from swaygraph.history.workers import HERE, Workers
from swaygraph.times import format_time
from swaygraph.utils.arrays import Ints, run_starts, where

# Takes the two ends of each undirected tie, and gives a label for each node, indexed by node.
Louvain = Callable[[Ints, Ints], pd.Series]


@dataclass(frozen=True)
class Ego:
    """A user and those who can influence them."""

    user: str


@dataclass(frozen=True)
class Community:
    """A community's members and their friends in other communities."""

    id: int


Scope = Ego | Community | None


class RecordSource(ABC):
    """Where snapshots get their records. One source serves a snapshot and all earlier ones."""

    def __init__(self, louvain: Louvain | None) -> None:
        self._louvain = louvain
        self._labels: dict[bytes, pd.Series] = {}

    @cached_property
    def whole(self) -> Records:
        return self.read_all()

    @abstractmethod
    def read_all(self) -> Records: ...

    def read_around(self, users: list[str]) -> Records:
        """Records that cover at least these users and those who can influence them."""
        return self.whole

    def without(self, users: pd.Index) -> "RecordSource":
        return InMemorySource(self.whole.without(users), self._louvain)

    def communities(self, users: pd.Index, first: Ints, second: Ints) -> pd.Series:
        """A label for each user at an end of the ties (first[k], second[k]), which are rows."""
        # Numbering only the tied users keeps the result independent of everyone else.
        tied = np.zeros(len(users), dtype=bool)
        tied[first] = tied[second] = True
        ends = (np.cumsum(tied, dtype=np.int32) - 1)[np.stack([first, second])]
        codes = np.sort(pair_codes(ends.min(axis=0), ends.max(axis=0)))
        codes = codes[run_starts(codes)]
        graph = hashlib.sha256(codes.tobytes()).digest()
        if len(codes) and graph not in self._labels:
            if self._louvain is None:
                raise InputError("Pass communities=, or a server that can find them.")
            self._labels[graph] = self._louvain(codes >> 32, codes & 0xFFFFFFFF).sort_index()
        labels = pd.factorize(self._labels[graph])[0] if len(codes) else []
        return pd.Series(labels, index=users[tied], dtype=np.int64)


class InMemorySource(RecordSource):
    def __init__(self, records: Records, louvain: Louvain | None = None) -> None:
        super().__init__(louvain)
        self._records = records

    def read_all(self) -> Records:
        return self._records


class Snapshot:
    """Read-only, and blind to everything at or after `as_of` (by default, after the last action).

    `communities`, a label per user id, replaces Louvain, in earlier snapshots too.
    A model that learns by subgraph gives its tasks to the `workers`.
    """

    workers: Workers = HERE

    def __init__(
        self, source: RecordSource, as_of: int | None = None, communities: pd.Series | None = None
    ) -> None:
        self._source = source
        self._given = communities
        self.as_of = self.end_of_data if as_of is None else as_of

    def history(self, scope: Scope = None) -> History:
        """The whole graph, or the part of it within a scope."""
        match scope:
            case None:
                return self._whole
            case Ego(user):
                core = [user]
            case Community(label):
                core = self.communities().loc[lambda found: found == label].index.tolist()
        if "_whole" in vars(self):
            wider = self._whole
        else:
            wider = self._source.read_around(core).history(self.as_of)
        rows = wider.users.index.get_indexer(core)
        return wider.around(rows[rows >= 0])

    @property
    def everyone(self) -> pd.Index:
        """For publishing, never for a model: it also has users of whom nothing is known yet."""
        return self._source.whole.users.index

    @property
    def end_of_data(self) -> int:
        """For the predictor, never for a model: just after the last action, even a later one."""
        return self._source.whole.last_time + 1

    def count_later(self) -> int:
        """For the log, never for a model."""
        return int(np.count_nonzero(self._source.whole.log.time >= self.as_of))

    def communities(self) -> pd.Series:
        """A community for each user who has a live tie, indexed by id."""
        return self._found if self._given is None else self._given

    def community_of(self, history: History) -> Ints:
        """The community of each of a history's users, or -1."""
        return np.asarray(self.communities().reindex(history.users.index, fill_value=-1))

    def earlier(self, time: int) -> Self:
        if time > self.as_of:
            raise ValueError(f"{format_time(time)} is after this snapshot")
        earlier = type(self)(self._source, time, self._given)
        earlier.workers = self.workers
        return earlier

    @cached_property
    def _whole(self) -> History:
        return self._source.whole.history(self.as_of)

    @cached_property
    def _found(self) -> pd.Series:
        ties = where(self._whole.ties, self._whole.live)
        return self._source.communities(self._whole.users.index, ties.source, ties.target)


class Excerpt(Snapshot):
    """Of a history that is already in hand: a subgraph, or one with some actions hidden.

    It keeps the history's numbering, and asks for communities only if a model does.
    """

    def __init__(self, history: History, communities: Callable[[], pd.Series]) -> None:
        super().__init__(_HistorySource(history), history.as_of)
        self._whole = history
        self._communities = communities

    def communities(self) -> pd.Series:
        return self._communities()

    def earlier(self, time: int) -> Self:
        return type(self)(self._source.whole.history(time), self._communities)


class WithoutTies(Excerpt):
    """Another snapshot, numbered alike, in which nobody knows anybody."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.history().without_ties(), partial(pd.Series, dtype=np.int64))
        self._with_ties = snapshot

    def earlier(self, time: int) -> Self:
        return type(self)(self._with_ties.earlier(time))


class _HistorySource(RecordSource):
    def __init__(self, history: History) -> None:
        super().__init__(None)
        self._history = history

    def read_all(self) -> Records:
        history = self._history
        user, item, time = map(np.concatenate, zip(history.visits, history.declines, strict=True))
        log = in_order([Log(user, item, time, yes=np.arange(len(user)) < len(history.visits.user))])
        seats = Seats.of(history.items, log)
        return Records(history.users, history.items, history.ties, log, seats, history.side)
