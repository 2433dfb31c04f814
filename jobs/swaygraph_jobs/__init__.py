"""What gets run. From Python, start with `Swaygraph`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from swaygraph_jobs.api import Swaygraph

__all__ = ["Swaygraph"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `swaygraph --help` does not wait for pandas.
    if name == "Swaygraph":
        from swaygraph_jobs.api import Swaygraph

        return Swaygraph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
