"""Where networks run. They are always made on the CPU, so that they start alike everywhere."""

from functools import cache

import torch
from torch import Tensor

from swaygraph.errors import InputError
from swaygraph.utils.arrays import Array
from swaygraph.utils.progress import log

CPU = torch.device("cpu")


@cache
def find_device(name: str) -> torch.device:
    """A device that has been seen to work. "auto" is a CUDA GPU if one does, or else the CPU."""
    if name != "auto":
        return _tried(name)
    if torch.cuda.is_available():
        try:
            return _tried("cuda")
        except InputError as error:
            log.warning("Using the CPU. %s", error)
    return CPU


def tensor(values: Array, device: torch.device) -> Tensor:
    """On the CPU, it shares the array's memory."""
    return torch.from_numpy(values).to(device)


def array(values: Tensor) -> Array:
    return values.cpu().numpy()


def _tried(name: str) -> torch.device:
    try:
        probe = torch.ones(1, device=name)
        (probe + probe).item()
    # torch raises any of these, depending on how it was built and on what is missing.
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InputError(
            f"The device {name} cannot be used: {cause}. Pass --device cpu to do without it."
        ) from None
    if not probe.is_cpu:
        log.info("The networks run on %s", probe.device)
    return probe.device
