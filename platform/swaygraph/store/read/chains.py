"""The strongest chain of influence between two users: the one whose probabilities multiply highest.

Dijkstra's search from both ends reads only the ties near them, where GDS's would first need a
projection of the whole graph. A tie costs -log(probability), and users are node numbers.
"""

import heapq
from math import exp, inf

from swaygraph.store.connection import Transaction

_LEAST_BATCH = 32


class _Side:
    """The search from one end."""

    def __init__(self, transaction: Transaction, query: str, start: int) -> None:
        self._transaction = transaction
        self._query = query
        self._ties: dict[int, tuple[list[int], list[float]]] = {}
        self._came_from: dict[int, int] = {}
        self.cost = {start: 0.0}
        self.queue = [(0.0, start)]

    @property
    def cheapest(self) -> float:
        return self.queue[0][0] if self.queue else inf

    def advance(self, slack: float) -> list[int]:
        """Extend the cheapest open chain. Returns the users that it reaches more cheaply."""
        cost, user = heapq.heappop(self.queue)
        if cost > self.cost[user]:
            return []
        if user not in self._ties:
            self._read_ahead(user, slack)
        improved = []
        for other, step in zip(*self._ties[user], strict=True):
            if cost + step < self.cost.get(other, inf):
                self.cost[other] = cost + step
                self._came_from[other] = user
                heapq.heappush(self.queue, (cost + step, other))
                improved.append(other)
        return improved

    def way_back(self, user: int) -> list[int]:
        users = [user]
        while users[-1] in self._came_from:
            users.append(self._came_from[users[-1]])
        return users

    def _read_ahead(self, user: int, slack: float) -> None:
        """Round trips cost more than ties, so also read those of the users who come next."""
        coming = heapq.nsmallest(max(_LEAST_BATCH, len(self._ties) // 2), self.queue)
        batch = list({user, *(other for _, other in coming if other not in self._ties)})
        found = self._transaction.row(self._query, nodes=batch, floor=exp(-slack))
        self._ties |= dict.fromkeys(batch, ([], []))
        self._ties |= {near: (others, costs) for near, others, costs in found["ties"]}


def strongest_chain(transaction: Transaction, a: str, b: str) -> list[int]:
    """The users along it, from `a` to `b`; none if no influence leads there."""
    found = transaction.rows("views/chain_ends", a=a, b=b)
    if not found:
        return []
    ahead = _Side(transaction, "views/ties_from", found[0]["first"])
    behind = _Side(transaction, "views/ties_into", found[0]["last"])
    best, meeting = inf, None
    while (least := ahead.cheapest + behind.cheapest) < best:
        near, far = (ahead, behind) if len(ahead.queue) <= len(behind.queue) else (behind, ahead)
        # A tie that costs more than the slack cannot be part of a better chain.
        for user in near.advance(slack=best - least):
            if (cost := near.cost[user] + far.cost.get(user, inf)) < best:
                best, meeting = cost, user
    return [] if meeting is None else ahead.way_back(meeting)[::-1] + behind.way_back(meeting)[1:]
