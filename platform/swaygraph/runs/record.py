"""What the graph records of a run."""

from typing import NamedTuple


class RunRecord(NamedTuple):
    """`figures` has the run's metrics and input figures. `objections` are the quality gate's."""

    id: int
    status: str
    model: str
    as_of: int
    horizon: int
    started_at: int
    objections: list[str]
    figures: dict[str, float]
    withheld: str | None = None
    verdict: str | None = None

    @property
    def has_earlier_figures(self) -> bool:
        """Earlier versions judged only pairs with an active friend, after calibrating on them."""
        return "auc" in self.figures and "pairs" not in self.figures
