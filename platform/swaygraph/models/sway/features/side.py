"""The network's further inputs, from whichever side information its model was fitted with."""

from typing import NamedTuple, Self

from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.history.positions import Positions
from swaygraph.models.sway.features import groups, invitations, prices, signals
from swaygraph.models.sway.features.layout import SideLayout
from swaygraph.utils.arrays import Floats, Ints


def pair_feature_names(layout: SideLayout) -> list[str]:
    """Signals and attributes go by their numbers, since their own names could be anything."""

    def numbered(names: str, count: int) -> list[str]:
        return [names.format(number) for number in range(count)]

    return [
        *numbered(signals.SIGNAL_FEATURES, len(layout.signals)),
        *numbered(groups.USER_GROUP_FEATURES, len(layout.user_groupings)),
        *numbered(groups.ITEM_GROUP_FEATURES, len(layout.item_groupings)),
        invitations.INVITATION_FEATURES * layout.invitations,
        prices.PRICE_FEATURES * layout.prices,
        prices.CAPACITY_FEATURES * layout.capacities,
    ]


def exposure_feature_names(layout: SideLayout) -> list[str]:
    return [invitations.INVITING_FRIEND_FEATURES * layout.invitations]


class SideTables(NamedTuple):
    """The slow part, which a run saves."""

    signal_habits: Floats
    groups: groups.GroupTables
    invitations: invitations.InvitationRecord
    usual_amounts: Floats

    @classmethod
    def of(cls, history: History, layout: SideLayout, horizon: int) -> Self:
        return cls(
            signals.signal_habits(history, layout.signals, horizon),
            groups.GroupTables.of(history, layout, horizon),
            invitations.InvitationRecord.of(history),
            prices.usual_amounts(history),
        )


class SideFeatures:
    def __init__(
        self, tables: SideTables, layout: SideLayout, history: History, at: Positions, horizon: int
    ) -> None:
        self.tables, self._layout, here = tables, layout, (history, at, horizon)
        self._signals = [
            signals.SignalFeatures(tables.signal_habits[:, number], kind, *here)
            for number, kind in enumerate(layout.signals)
        ]
        self._groups = groups.GroupFeatures(tables.groups, layout, *here)
        self.item_groups = self._groups.of_item
        self._invitations = invitations.InvitationFeatures(tables.invitations, *here)
        self._prices = prices.PriceFeatures(tables.usual_amounts, history, at)
        self._capacities = prices.capacity_table(history)

    def features(self, user: Ints, item: Ints) -> list[Floats]:
        layout = self._layout
        return [
            *(column for kind in self._signals for column in kind.features(user, item)),
            *self._groups.features(user, item),
            *(self._invitations.features(user, item) if layout.invitations else ()),
            *(self._prices.features(user, item) if layout.prices else ()),
            *([self._capacities[item]] if layout.capacities else ()),
        ]

    def of_exposures(self, pairs: Pairs) -> list[Floats]:
        return self._invitations.of_exposures(pairs) if self._layout.invitations else []
