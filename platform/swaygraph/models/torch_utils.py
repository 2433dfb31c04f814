"""torch modules: repeatable starting weights, and weights as the arrays that models save."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import torch
from torch import nn

from swaygraph.models.devices import array
from swaygraph.utils.arrays import Array

_SETTING_THREADS = RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """The caller's own random numbers are left undisturbed."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def one_thread_each() -> Iterator[None]:
    """For while our own threads keep the cores busy. Callers take turns: the setting is global."""
    with _SETTING_THREADS:
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def weights(module: nn.Module, prefix: str) -> dict[str, Array]:
    return {name: array(values) for name, values in module.state_dict(prefix=prefix).items()}


def load_weights(module: nn.Module, state: dict[str, Array], prefix: str) -> None:
    module.load_state_dict({key: torch.tensor(state[prefix + key]) for key in module.state_dict()})
