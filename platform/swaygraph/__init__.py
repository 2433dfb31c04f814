"""The core of swaygraph: histories, the graph store, models and their evaluation."""

from importlib import import_module


def __getattr__(name: str) -> object:
    # On first use: the jobs stand above this package, and `--help` must not wait for pandas.
    if name == "Swaygraph":
        return import_module("swaygraph_jobs.api").Swaygraph
    raise AttributeError(name)
