"""Drawing a campaign's two arms, and keeping them: campaign.json and arms.parquet."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.layout import InGraph
from swaygraph.utils import files
from swaygraph.utils.arrays import keys_of, mix
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 1
_MANIFEST, _ARMS = "campaign.json", "arms.parquet"


@dataclass(frozen=True)
class Design:
    """What was asked for. It names no user, and so neither does the manifest."""

    name: str
    item: str
    holdout: float
    top: int | None
    seed: int

    def __post_init__(self) -> None:
        if not (self.name.strip() and self.name.isprintable()):
            raise InputError(f"{self.name!r} cannot be a campaign's name. Use a line of text.")
        if not 0 < self.holdout < 1:
            raise InputError("The holdout must be a share above 0 and below 1, like 0.1.")

    def draw(self, users: pd.Index) -> pd.DataFrame:
        """The columns `user` and `held_out`. The name is in the draw, so campaigns differ."""
        held = round(self.holdout * len(users))
        if not 0 < held < len(users):
            raise InputError(
                f"Holding out {self.holdout:g} of {len(users):,} users leaves an arm empty. "
                "Change --holdout, or list more users. Nothing was saved."
            )
        users = users.sort_values()
        draws = mix(keys_of(users), keys_of([self.name]), self.seed)
        return pd.DataFrame({"user": users, "held_out": draws <= np.sort(draws)[held - 1]})


class Campaign(NamedTuple):
    """`as_of` is the time up to which the data went at the draw."""

    design: Design
    run: int
    as_of: int
    drawn_at: int
    folder: Path

    def arms(self) -> pd.DataFrame:
        """As they are now: erasing a user deletes their row."""
        try:
            return pd.read_parquet(self.folder / _ARMS)
        except (OSError, ValueError) as error:
            raise InputError(f"The arms of {self.design.name!r} are damaged: {error}") from error


class Campaigns:
    """All of one graph's campaigns."""

    def __init__(self, graph_folder: Path) -> None:
        self._folder = graph_folder / InGraph.CAMPAIGNS

    def all(self) -> list[Campaign]:
        """Oldest first."""
        found = map(_open, self._folder.glob("[0-9a-f]*"))
        return sorted(found, key=lambda campaign: campaign.drawn_at)

    def find(self, name: str) -> Campaign | None:
        return next((campaign for campaign in self.all() if campaign.design.name == name), None)

    def save(self, design: Design, arms: pd.DataFrame, run: int, as_of: int, drawn_at: int) -> None:
        """The caller holds the lease."""
        files.sweep(self._folder)
        # The name is the user's text: as a path it could point anywhere, or clash by case.
        with files.atomically(self._folder / f"{keys_of([design.name])[0]:016x}") as draft:
            draft.mkdir()
            arms.to_parquet(draft / _ARMS, index=False)
            fields = {"design": asdict(design), "run": run, "as_of": as_of, "drawn_at": drawn_at}
            write_manifest(draft / _MANIFEST, FORMAT, fields)


def _open(folder: Path) -> Campaign:
    try:
        fields = read_manifest(folder / _MANIFEST, FORMAT)
    except (OSError, ValueError) as error:
        raise InputError(f"The campaign in {folder} is damaged: {error}") from error
    return Campaign(Design(**fields.pop("design")), folder=folder, **fields)
