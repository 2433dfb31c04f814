"""Drawing a campaign's two arms, and keeping them with the edges as they stood."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.layout import InGraph
from swaygraph.utils import files
from swaygraph.utils.arrays import Ints, keys_of, mix
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 2
_MANIFEST, _ARMS, _INFLUENCES = "campaign.json", "arms.parquet", "influences.parquet"
NO_INFLUENCES = pd.DataFrame({"source": [], "target": []}, dtype="str").assign(probability=0.0)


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

    def held_out(self, users: int) -> int:
        if not 0 < (held := round(self.holdout * users)) < users:
            raise InputError(
                f"Holding out {self.holdout:g} of {users:,} users leaves an arm empty. "
                "Change --holdout, or list more users. Nothing was saved."
            )
        return held

    def draw(self, users: pd.Index, cluster: Ints | None = None) -> pd.DataFrame:
        """The arms, by sorted id. The name is in the draw, so campaigns differ.

        Given each user's `cluster`, a random half of the clusters go to an arm whole. The people in
        the others are drawn one by one, which tells their own invitation from their friends'.
        """
        held, name = self.held_out(len(users)), keys_of([self.name])
        lots = mix(keys_of(users), name, self.seed)
        arms = pd.DataFrame({"user": users, "held_out": False})
        alone = np.ones(len(users), bool)
        if cluster is not None:
            sizes = np.bincount(cluster)
            full = np.flatnonzero(sizes == sizes.max())
            whole = full[np.argsort(mix(full, name, self.seed))][: len(full) // 2]
            alone = ~np.isin(cluster, whole)
            arms["held_out"] = np.isin(cluster, whole[: round(self.holdout * len(whole))])
            held -= arms["held_out"].sum()
            unit = np.where(alone, len(sizes) + np.arange(len(users)), cluster)
            arms = arms.assign(cluster=pd.factorize(unit)[0], stratum=alone.astype(int))
        arms["held_out"] |= alone & (lots <= np.sort(lots[alone])[held - 1])
        return arms.sort_values("user", ignore_index=True)


class Campaign(NamedTuple):
    """`as_of` is the time up to which the data went at the draw, or when imported arms began."""

    design: Design
    run: int | None
    as_of: int
    drawn_at: int
    folder: Path
    imported: bool = False

    def arms(self) -> pd.DataFrame:
        """As they are now: erasing a user deletes their row.

        Beside `user` and `held_out` there may be `cluster`, `stratum` and `holdout_probability`.
        """
        return self._table(_ARMS)

    def influences(self) -> pd.DataFrame:
        """The run's edges around the audience. Format 1 saved none."""
        if (self.folder / _INFLUENCES).exists():
            return self._table(_INFLUENCES)
        return NO_INFLUENCES

    def _table(self, file: str) -> pd.DataFrame:
        try:
            return pd.read_parquet(self.folder / file)
        except (OSError, ValueError) as error:
            raise InputError(f"{file} of {self.design.name!r} is damaged: {error}") from error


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

    def save(
        self,
        design: Design,
        arms: pd.DataFrame,
        run: int | None,
        as_of: int,
        drawn_at: int,
        influences: pd.DataFrame = NO_INFLUENCES,
        imported: bool = False,
    ) -> None:
        """The caller holds the lease."""
        files.sweep(self._folder)
        # The name is the user's text: as a path it could point anywhere, or clash by case.
        with files.atomically(self._folder / f"{keys_of([design.name])[0]:016x}") as draft:
            draft.mkdir()
            arms.to_parquet(draft / _ARMS, index=False)
            influences.to_parquet(draft / _INFLUENCES, index=False)
            fields = {"design": asdict(design), "run": run, "as_of": as_of, "drawn_at": drawn_at}
            write_manifest(draft / _MANIFEST, FORMAT, fields | {"imported": imported})


def _open(folder: Path) -> Campaign:
    try:
        fields = read_manifest(folder / _MANIFEST, FORMAT)
    except (OSError, ValueError) as error:
        raise InputError(f"The campaign in {folder} is damaged: {error}") from error
    return Campaign(Design(**fields.pop("design")), folder=folder, **fields)
