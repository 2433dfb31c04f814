"""A run on disk: run.json, the model, a table of items, and the rest as numbered Parquet parts."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.layout import InRun
from swaygraph.utils.arrays import cut, offsets
from swaygraph.utils.manifests import read_manifest, write_manifest

FORMAT = 3
TIE_ESTIMATES = ("probability", "low", "high", "delay", "together")
_ROWS_PER_PART = 20_000


class Part(NamedTuple):
    """Some users, the influences on them and their forecasts, all in the order of those users."""

    users: pd.DataFrame  # user, and those of RESULT_PROPERTIES that the model gives
    influences: pd.DataFrame  # source, target, TIE_ESTIMATES, exposures, adoptions
    forecasts: pd.DataFrame  # user, item, probability, until

    def split(self) -> list["Part"]:
        """Parts small enough for one transaction each. No user is divided between two."""
        owners = (self.users["user"], self.influences["target"], self.forecasts["user"])
        sizes = [ids.value_counts().reindex(owners[0], fill_value=0).to_numpy() for ids in owners]
        bounds = [offsets(size) for size in sizes]
        return [
            Part(*(t[at[users.start] : at[users.stop]] for t, at in zip(self, bounds, strict=True)))
            for users in cut(sizes[0] + sizes[1] + sizes[2], _ROWS_PER_PART)
        ]


@dataclass(frozen=True)
class Run:
    """Times and the horizon are in milliseconds.

    `metrics`, the same for the cheap `baselines`, and `reliability` come from the run's backtest.
    `inputs` are figures about its data, `doubts` what looked amiss in it, and `objections` those of
    the quality gate. A run whose data could not support forecasts has none, and `withheld` says
    why. Where there are ties, `placebo` has the figures of the test for influence, and `verdict`
    says them in words. `counts` has the kinds of action that it forecasts, if the settings named
    them. `turnout` has the fields of its TurnoutModel, and `word_of_mouth` the columns of that
    query, if the model gives them.
    """

    folder: Path
    id: int
    model: str
    as_of: int
    horizon: int
    started_at: int
    metrics: dict[str, float]
    baselines: dict[str, dict[str, float]]
    reliability: list[dict[str, float]]
    parts: int = 0
    inputs: dict[str, float] = field(default_factory=dict)
    objections: list[str] = field(default_factory=list)
    withheld: str | None = None
    excluded_categories: list[str] = field(default_factory=list)
    placebo: dict[str, float] = field(default_factory=dict)
    verdict: str | None = None
    counts: list[str] = field(default_factory=list)
    item_rows: int = 0
    turnout: dict[str, Any] = field(default_factory=dict)
    word_of_mouth: dict[str, list[Any]] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, folder: Path, started_at: int | None = None) -> Self:
        """`started_at` tells the wanted run from one that another home gave the same id."""
        if folder.is_dir():
            run = cls(folder, **read_manifest(folder / InRun.MANIFEST, FORMAT))
            if started_at in (None, run.started_at):
                return run
        raise InputError(
            f"The files of run {folder.name} are not in {folder.parent}. "
            "Use the --home that made it, or run `swaygraph refresh`."
        )

    def write(self, parts: Iterable[Part], items: pd.DataFrame, draft: Path) -> None:
        """Write the manifest and predictions into a folder that is about to become this run's."""
        for table in Part._fields:
            (draft / table).mkdir(parents=True)
        items = items.dropna(how="all").rename_axis("item")
        items.to_parquet(draft / InRun.ITEMS)
        count = 0
        for count, part in enumerate(parts, 1):
            for table, rows in part._asdict().items():
                rows.to_parquet(_part_file(draft, table, count - 1), index=False)
        fields = asdict(replace(self, parts=count, item_rows=len(items)))
        del fields["folder"]
        write_manifest(draft / InRun.MANIFEST, FORMAT, fields)

    def require_counting(self, kinds: list[str]) -> None:
        if self.counts and self.counts != kinds:
            raise InputError(
                f"Run {self.id} forecasts {', '.join(self.counts)}, which is no longer what counts "
                "under [actions] in swaygraph.toml. Set that again, or run `swaygraph refresh`."
            )

    def require_forecasts(self) -> None:
        if self.withheld:
            raise InputError(f"Run {self.id} gives no forecasts. {self.withheld}")

    def require_readable(self) -> None:
        """So that a damaged run is found out before half of it is published."""
        try:
            self.items()
            for number in range(self.parts):
                self.part(number)
        except (OSError, ValueError) as error:
            raise InputError(f"The files of run {self.id} are damaged: {error}") from error

    def part(self, number: int) -> Part:
        part = Part(*(pd.read_parquet(_part_file(self.folder, t, number)) for t in Part._fields))
        if "together" not in part.influences:  # format 1
            part.influences["together"] = float("nan")
        return part

    def table(self, name: str) -> pd.DataFrame:
        """All parts of "users", "influences" or "forecasts"."""
        return pd.read_parquet(self.folder / name)

    def items(self) -> pd.DataFrame:
        """By id, a column for each property that this run gives to items. Formats 1 and 2 had none.

        `until` is the time up to which an event's turnout counts.
        """
        if not self.item_rows:
            return pd.DataFrame(index=pd.Index([], "str", name="item"))
        return pd.read_parquet(self.folder / InRun.ITEMS)

    def communities(self) -> pd.Series:
        return self.table("users").set_index("user")["community"].dropna().astype("int64")


def _part_file(folder: Path, table: str, number: int) -> Path:
    return folder / table / f"{number:06}.parquet"
