"""What a refresh worked out, saved so that a question need not work it out again."""

from pathlib import Path
from typing import Any, NamedTuple

from swaygraph.models.base import Forecaster, Model
from swaygraph.models.seat_limits import SeatLimits
from swaygraph.scoring.past_sales import PastSales
from swaygraph.serving.saved_history import SavedHistory
from swaygraph.utils.array_files import flattened, map_arrays, nested, save_arrays
from swaygraph.utils.manifests import read_manifest, write_manifest

# These are derived data. Arrays of another format, or that lack one that is needed, are rebuilt.
FORMAT = 1
_MANIFEST, _HISTORY, _MODEL, _SEATS, _SALES = "arrays.json", "history", "model", "seats", "sales"


class Extent(NamedTuple):
    """How far the graph's data went when it was read: to `end`, in so many `edges`.

    `loaded_at` is the time of the last load before that.
    """

    end: int
    edges: int
    loaded_at: int


class RunArrays:
    """Opening reads almost nothing, and nothing here changes afterwards."""

    def __init__(self, folder: Path, model: Model[Any]) -> None:
        manifest = read_manifest(folder / _MANIFEST, FORMAT)
        self.extent, self.trending = Extent(**manifest["extent"]), list(manifest["trending"])
        self.model, self.history = model, SavedHistory(folder / _HISTORY)
        self.forecaster = model.reopened(map_arrays(folder / _MODEL))
        seats = map_arrays(folder / _SEATS)
        self.seat_limits = nested(SeatLimits, seats) if seats else None
        self.past_sales = nested(PastSales, map_arrays(folder / _SALES))


def save_run_arrays(
    forecaster: Forecaster, trending: list[str], extent: Extent, folder: Path
) -> None:
    save_arrays(forecaster.arrays(), folder / _MODEL)
    if forecaster.seat_limits:
        save_arrays(flattened(forecaster.seat_limits), folder / _SEATS)
    save_arrays(flattened(PastSales.of(forecaster.history)), folder / _SALES)
    SavedHistory.save(forecaster.history, folder / _HISTORY)
    write_manifest(folder / _MANIFEST, FORMAT, {"extent": extent._asdict(), "trending": trending})
