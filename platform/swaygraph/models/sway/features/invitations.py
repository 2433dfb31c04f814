"""Features of invitations: to this item, and how earlier ones along the same tie were taken."""

from typing import NamedTuple, Self

import numpy as np

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History, pair_codes
from swaygraph.history.positions import Positions
from swaygraph.models.sway.features.activity import fading
from swaygraph.models.sway.features.counts import Counts
from swaygraph.models.sway.features.signals import SignalledPairs, follow_through
from swaygraph.times import NEVER
from swaygraph.utils.arrays import Floats, Ints, find, lookup, sort_order, spans

INVITATION_FEATURES = "invited:5 inviter_sent inviter_accepted inviter_success accepts"
INVITING_FRIEND_FEATURES = "friend_invited friend_invited_lately tie_invitations tie_accepted"


class InvitationRecord(NamedTuple):
    """How many were sent and accepted along each tie; and each user's rate, at either end."""

    by_tie: Counts
    as_sender: Floats
    as_guest: Floats

    @classmethod
    def of(cls, history: History) -> Self:
        user, item, time, sender = history.side.invitations
        done = history.adoption_time(user, item)
        accepted, count = (time <= done) & (done < NEVER), history.n_users + 1
        by_tie = Counts.of(user, sender, np.ones(len(user)), accepted)
        return cls(by_tie, *(follow_through(end, accepted, count) for end in (sender, user)))


class InvitationFeatures:
    def __init__(
        self, record: InvitationRecord, history: History, at: Positions, horizon: int
    ) -> None:
        self._record, self._history, self._at = record, history, at
        self._sent = sent = history.side.invitations
        self._lately = fading(history, sent.time, horizon / 6)
        pairs = SignalledPairs.of(sent)
        self._codes, self._count = pair_codes(*pairs[:2]), pairs.signals
        self._recency, self._end = pairs.recency(history, horizon), np.cumsum(pairs.signals)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        """What is known of an inviter is of the latest."""
        row = find(self._codes, pair_codes(user, item))
        sender = lookup(self._sent.sender, lookup(self._end - 1, row, -1), -1)
        return [
            lookup(self._recency, row, 0),
            self._along(user, sender),
            self._record.as_sender[self._at.users[sender]],
            self._record.as_guest[self._at.users[user]],
        ]

    def of_exposures(self, pairs: Pairs) -> list[Floats]:
        row = find(self._codes, pair_codes(pairs.user, pairs.item))
        count = lookup(self._count, row, 0)
        sent = spans(lookup(self._end, row, 0) - count, count)[::-1]  # the latest first
        codes = pair_codes(np.repeat(np.arange(len(pairs)), count)[::-1], self._sent.sender[sent])
        order, friend = sort_order(codes), self._history.ties.source[pairs.tie]
        theirs = lookup(sent[order], find(codes[order], pair_codes(pairs.pair, friend)), -1)
        lately = lookup(self._lately, theirs, 0)
        return [(theirs >= 0) * 1.0, lately, self._along(pairs.user[pairs.pair], friend)]

    def _along(self, user: Ints, sender: Ints) -> Floats:
        return np.log1p(self._record.by_tie.totals(self._at.users[user], self._at.users[sender]))
