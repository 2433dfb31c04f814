"""The network's state after each whole cascade, which every block of users asks for."""

import numpy as np
import torch

from swaygraph.models.cascades.network import Encoding, PathNetwork
from swaygraph.models.cascades.timeline import PIECE, Timeline
from swaygraph.utils.arrays import Ints, cut

_EVENTS_READ_TOGETHER = 20_000


class StateCache:
    """Items are read when first needed, always in the same company, so that rounding is too."""

    def __init__(self, network: PathNetwork, timeline: Timeline, rows: Ints) -> None:
        """`rows` are the events' embedding rows."""
        self._network, self._timeline, self._rows = network, timeline, rows
        size = np.append(timeline.size, 0)  # the last is for unknown items
        self._last = np.where(size > 0, timeline.start + size - 1, -1)
        self._blocks = cut(1 + size.clip(max=PIECE), _EVENTS_READ_TOGETHER)
        sizes = [block.stop - block.start for block in self._blocks]
        self._block_of = np.repeat(np.arange(len(sizes)), sizes)
        self._unread = np.ones(len(sizes), dtype=bool)
        self._states = torch.empty(len(size), sum(network.widths))

    @torch.no_grad()
    def read(self, item: Ints) -> Encoding:
        network, needed = self._network, np.unique(self._block_of[item])
        for block in needed[self._unread[needed]]:
            items = self._blocks[block]
            encoding = network.read(self._timeline, self._rows, self._last[items])
            self._states[items] = torch.cat(encoding, dim=1).cpu()
            self._unread[block] = False
        return Encoding(*self._states[item].to(network.device).split(network.widths, 1))
