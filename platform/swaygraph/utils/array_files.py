"""Named tuples of arrays as a folder of .npy files, which open at once however large they are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np

from swaygraph.utils.arrays import Array

T = TypeVar("T")


def flattened(fields: Any, prefix: str = "") -> dict[str, Array]:
    """The arrays and numbers of a named tuple, and of those within it, by dotted names."""
    arrays: dict[str, Array] = {}
    for name, value in fields._asdict().items():
        if isinstance(value, tuple):
            arrays |= flattened(value, f"{prefix}{name}.")
        else:
            arrays[prefix + name] = np.asarray(value)
    return arrays


def nested(kind: type[T], arrays: Mapping[str, Array], prefix: str = "") -> T:
    """The named tuple that was flattened."""

    def field(name: str, hint: Any) -> Any:
        if hasattr(hint, "_fields"):
            return nested(hint, arrays, f"{name}.")
        return hint(arrays[name]) if hint in (int, float, bool) else arrays[name]

    return kind(*(field(prefix + name, hint) for name, hint in get_type_hints(kind).items()))


def save_arrays(arrays: Mapping[str, Array], folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values, allow_pickle=False)


def map_arrays(folder: Path) -> dict[str, Array]:
    """Only the parts that are used get read. They outlast the deletion of their files."""
    # Copy-on-write, since numba would compile every kernel again for read-only arrays.
    return {path.stem: np.asarray(np.load(path, mmap_mode="c")) for path in folder.glob("*.npy")}
