"""PATH on the twitter set: a whole fit, and reading each cascade once against once per prefix.

python -m benchmarks.path

Both ways train the same network on the same samples, with memory off. The usual way gives each
sample its own sequence through torch's LSTM, sorted by length to keep padding down; it is timed on
a share of its batches, with whole prefixes as in the paper and with our pieces of 200 events.
"""

import numpy as np
import torch
from torch.nn import functional

from benchmarks.harness import data_set, seconds
from swaygraph.models.cascades.network import PathNetwork, event_times, query_times
from swaygraph.models.cascades.samples import Samples, paired_samples
from swaygraph.models.cascades.timeline import PIECE, Timeline
from swaygraph.models.registry import Recipe
from swaygraph.models.training import train
from swaygraph.times import DAY
from swaygraph.utils.arrays import take
from swaygraph_loaders.frames import snapshot_of

BATCH, EVERY = 512, 20


def a_sequence_per_prefix(timeline: Timeline, samples: Samples, length: np.ndarray) -> float:
    """Seconds for an epoch, with the last `length` events of each prefix."""
    network = PathNetwork(timeline.history.n_users, 32, 32)
    network.embedding.sparse = False
    batches = np.array_split(np.argsort(length), len(length) // BATCH)

    def loss(rows: np.ndarray) -> torch.Tensor:
        batch = take(samples, rows)
        last = timeline.last(batch.queries)
        event = np.maximum(last + np.arange(1 - length[rows].max(), 1)[:, None], 0)
        prefix = torch.cat([network.embed(timeline.user[event]), event_times(timeline, event)], -1)
        asked = [network.embed(batch.user), query_times(timeline, batch.queries, batch.length)]
        sequence = torch.cat([prefix, torch.cat(asked, dim=1)[None]])
        top = network.upper.lstm(network.lower.lstm(sequence)[0])[0][-1]
        label = torch.tensor(batch.label, dtype=torch.float32)
        return functional.binary_cross_entropy_with_logits(network.output(top)[:, 0], label)

    some, optimizer = (
        batches[EVERY // 2 :: EVERY],
        torch.optim.Adam(network.parameters(), fused=True),
    )
    return seconds(lambda: train(some, loss, optimizer)) * len(batches) / len(some)


if __name__ == "__main__":
    snapshot = snapshot_of(**data_set("twitter"))
    print(f"Default fit: {seconds(lambda: Recipe.of('path').fit(snapshot, DAY)):.0f} s")
    ours = seconds(lambda: Recipe.of("path", {"memory": False, "epochs": 2}).fit(snapshot, DAY)) / 2
    timeline = Timeline(snapshot.history())
    samples = paired_samples(timeline, np.arange(len(timeline.user)), 3, np.random.default_rng(0))
    print(f"An epoch: {ours:.1f} s")
    for name, length in (("whole", samples.seen), ("in pieces", (samples.seen - 1) % PIECE + 1)):
        usual = a_sequence_per_prefix(timeline, samples, length)
        print(f"A sequence per prefix, {name}: {usual:.0f} s, or {usual / ours:.1f} times as long")
