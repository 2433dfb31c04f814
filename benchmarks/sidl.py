"""SIDL's training time beside the usual ways of building it, under the paper protocol.

python -m benchmarks.sidl [--data NAME] [keras] [plain] [local] [step]

`keras` needs the bench extra. Everything runs on one thread.
"""

import argparse
import os
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from benchmarks.harness import data_set, seconds
from swaygraph.evaluation.protocols.paper import PaperFold, PaperProtocol
from swaygraph.history.exposures import Pairs
from swaygraph.history.history import History
from swaygraph.models.registry import Recipe
from swaygraph.models.sidl.config import PAPER, GlobalConfig, LocalConfig
from swaygraph.models.sidl.inputs import Inputs
from swaygraph.models.sidl.networks import Networks
from swaygraph.utils.arrays import Ints, offsets, spans
from swaygraph_loaders.frames import snapshot_of

Row = dict[str, object]
MOST_EPOCHS = 6
AS_GOOD = 0.002


def ours(name: str, folds: list[PaperFold]) -> Row:
    answers = [fold.answer(Recipe.of(name)) for fold in folds]
    right = [(a.score > 0) == fold.rows["label"] for a, fold in zip(answers, folds, strict=True)]
    took = np.mean([answer.fit_seconds for answer in answers])
    return {"how": name, "seconds": took, "accuracy": np.concatenate(right).mean()}


class Bags:
    """The positions of the ones in the paper's 2N-wide input."""

    def __init__(self, history: History, pairs: Pairs) -> None:
        friends = history.n_users + history.ties.source[pairs.tie]
        self.columns = np.insert(friends, pairs.start[:-1], pairs.user).astype(np.int64)
        self.lengths = pairs.count + 1
        self.starts = offsets(self.lengths)

    def of(self, rows: Ints) -> tuple[Tensor, Tensor]:
        columns = self.columns[spans(self.starts[rows], self.lengths[rows])]
        return torch.from_numpy(columns), torch.from_numpy(offsets(self.lengths[rows])[:-1])


def tower(layers: tuple[int, ...]) -> nn.Sequential:
    pairs = pairwise([*layers, 1])
    return nn.Sequential(*(part for shape in pairs for part in (nn.ReLU(), nn.Linear(*shape))))


def against_keras(protocol: PaperProtocol) -> Iterator[Row]:
    """Times part of an epoch and scales it. `evaluate --preset paper` gives the accuracy."""
    os.environ["KERAS_BACKEND"] = "torch"
    import keras

    fold, samples = next(protocol.folds()), 4000
    history = fold.known.history()
    pairs, label = fold.train.take(slice(samples)), fold.train_label[:samples].astype(np.float32)
    dense = np.zeros((len(pairs), 2 * history.n_users), dtype=np.float32)
    bags = Bags(history, pairs)
    dense[np.repeat(np.arange(len(pairs)), bags.lengths), bags.columns] = 1
    network = keras.Sequential([keras.Input(dense.shape[1:])])
    for width in PAPER["layers"]:
        network.add(keras.layers.Dense(width, PAPER["activation"]))
        network.add(keras.layers.Dropout(PAPER["dropout"]))
    network.add(keras.layers.Dense(1, "sigmoid"))
    network.compile(PAPER["optimizer"], "binary_crossentropy")
    fit = partial(network.fit, batch_size=PAPER["batch_size"], verbose=0)
    fit(dense[:100], label[:100])
    each = seconds(partial(fit, dense, label)) / len(pairs)
    yield ours("g-sidl", [fold])
    yield {"how": "Keras, dense inputs", "seconds": each * len(fold.train) * PAPER["epochs"]}


def plain_epochs(fold: PaperFold, layers: tuple[int, ...], rate: float) -> Iterator[list[float]]:
    """The time so far and the accuracy, after each epoch."""
    history = fold.known.history()
    train, test = Bags(history, fold.train), Bags(history, fold.test).of(np.arange(len(fold.test)))
    first, rest = nn.EmbeddingBag(2 * history.n_users, layers[0], mode="sum"), tower(layers)
    nn.init.uniform_(first.weight, -0.05, 0.05)
    optimizer = torch.optim.Adam([first.weight, *rest.parameters()], rate)
    label, loss, took = torch.tensor(fold.train_label).float(), nn.BCEWithLogitsLoss(), 0.0
    for _ in range(MOST_EPOCHS):
        started = time.perf_counter()
        for rows in torch.randperm(len(label)).split(512):
            optimizer.zero_grad()
            loss(rest(first(*train.of(rows.numpy())))[:, 0], label[rows]).backward()
            optimizer.step()
        took += time.perf_counter() - started
        yield [took, ((rest(first(*test))[:, 0] > 0).numpy() == fold.rows["label"]).mean()]


def against_plain(protocol: PaperProtocol) -> Iterator[Row]:
    """The rival may stop at the first epoch that is as good as ours on the test, or at its best."""
    folds = list(protocol.folds(3))
    yield (fast := ours("g-sidl", folds))
    config = GlobalConfig()
    for layers, rate in ((PAPER["layers"], 0.001), (config.layers, config.learning_rate)):
        took, accuracy = np.mean([list(plain_epochs(f, layers, rate)) for f in folds], axis=0).T
        stop = np.argmax(accuracy >= min(fast["accuracy"] - AS_GOOD, accuracy.max()))
        how = f"EmbeddingBag, dense Adam, {'-'.join(map(str, layers))}, {stop + 1} epochs"
        yield {"how": how, "seconds": took[stop], "accuracy": accuracy[stop]}


def against_loop(protocol: PaperProtocol) -> Iterator[Row]:
    """The same networks, batches and epochs, one user after another."""
    fold, config = next(protocol.folds()), LocalConfig()
    history, loss, took = fold.known.history(), nn.BCEWithLogitsLoss(), 0.0

    def ego_inputs(pairs: Pairs, user: int) -> Tensor:
        own = pairs.take(pairs.user == user)
        first, end = history.tie_start[user : user + 2]
        inputs = torch.zeros(len(own), end - first + 1)
        inputs[own.pair, own.tie - first] = 1
        inputs[:, -1] = torch.from_numpy(np.log2(1 + own.count))
        return inputs

    done = np.zeros(len(fold.test), dtype=bool)
    for user in np.unique(fold.train.user):
        inputs = ego_inputs(fold.train, user)
        label = torch.tensor(fold.train_label[fold.train.user == user]).float()
        started = time.perf_counter()
        network = nn.Sequential(nn.Linear(inputs.shape[1], config.layers[0]), tower(config.layers))
        optimizer = torch.optim.Adam(network.parameters(), config.learning_rate)
        for _ in range(config.epochs):
            for rows in torch.randperm(len(label)).split(config.batch_size):
                optimizer.zero_grad()
                loss(network(inputs[rows])[:, 0], label[rows]).backward()
                optimizer.step()
        took += time.perf_counter() - started
        done[fold.test.user == user] = network(ego_inputs(fold.test, user))[:, 0] > 0
    yield ours("l-sidl", [fold])
    yield {
        "how": "a loop over users",
        "seconds": took,
        "accuracy": (done == fold.rows["label"]).mean(),
    }


def step_cost(_: PaperProtocol) -> Iterator[Row]:
    """A thousand steps of one network, on random inputs of a user and two friends."""
    config, samples, rng = GlobalConfig(epochs=1), 512_000, np.random.default_rng(0)
    for users in (10_000, 100_000, 1_000_000):
        networks = Networks.untrained(config, np.arange(2 * users, dtype=np.uint64), 1, seed=0)
        rows, zeros = rng.integers(2 * users, size=3 * samples), np.zeros(3 * samples, np.int64)
        start, values = np.arange(samples + 1) * 3, np.ones(len(rows), np.float32)
        inputs = Inputs(zeros[:samples], start, rows, values, zeros)
        label, keys = rng.random(samples) < 0.5, np.arange(samples, dtype=np.uint64)
        took = seconds(partial(networks.fit, inputs, label, keys, seed=0))
        yield {"how": f"1,000 steps, {users:,} users", "seconds": took}


PARTS = {"keras": against_keras, "plain": against_plain, "local": against_loop, "step": step_cost}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--data", default="foursquare-kuala-lumpur")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    protocol = PaperProtocol(snapshot_of(**data_set(arguments.data)))
    ours("g-sidl", [protocol.validation()])  # to warm up
    for part in arguments.parts:
        table = pd.DataFrame(PARTS[part](protocol))
        table["times the first"] = table["seconds"] / table.at[0, "seconds"]
        print(table.round(3).to_string(index=False, na_rep=""), end="\n\n", flush=True)
