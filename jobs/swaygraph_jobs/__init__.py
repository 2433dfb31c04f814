"""What gets run. From Python, start with `Swaygraph`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swaygraph_jobs.api import Swaygraph as Swaygraph
else:
    from swaygraph import __getattr__ as __getattr__
