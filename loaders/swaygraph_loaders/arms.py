"""The arms of an experiment that was drawn elsewhere."""

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.tables import Table
from swaygraph.settings import Settings
from swaygraph_loaders.lists import read_list
from swaygraph_loaders.options import LiteralIds
from swaygraph_loaders.readers.headers import letters
from swaygraph_loaders.readers.reading import Input

_TABLE = Table(
    ("user",),
    optional={
        "held_out": "flag",
        "treated": "flag",
        "arm": "text",
        "cluster": "text",
        "stratum": "text",
        # Not `probability`, which in a list from `audience` is the forecast.
        "holdout_probability": "number",
    },
)
_IS_HELD_OUT = dict.fromkeys(["treated", "treatment", "invited"], False)
_IS_HELD_OUT |= dict.fromkeys(["control", "holdout", "heldout"], True)


def read_arms(
    source: Input, literal_ids: LiteralIds | None = None, settings: Settings | None = None
) -> pd.DataFrame:
    """`user` and `held_out` by sorted id, and the design's columns. Labels become numbers."""
    rows = read_list(source, _TABLE, literal_ids, settings).drop_duplicates()
    for name, column in rows.items():
        _refuse(rows, column.isna(), f"no {name}")
    _refuse(rows, rows["user"].duplicated(), "a user who has another, different row")
    design = rows.filter(["cluster", "stratum", "holdout_probability"])
    arms = rows[["user"]].assign(held_out=_held_out(rows)).join(design)
    if "holdout_probability" in arms:
        odd = ~arms["holdout_probability"].between(0, 1, "neither")
        _refuse(arms, odd, "a holdout_probability that is not above 0 and below 1")
    if "cluster" in arms:
        shared = arms.drop(columns=["user", "cluster"])
        _refuse(
            arms,
            shared.ne(shared.groupby(arms["cluster"]).transform("first")).any(axis=1),
            "another arm, stratum or probability than the rest of their cluster",
            " A cluster goes to one arm whole. A group that was split is a stratum.",
        )
    labels = design.columns.intersection(["cluster", "stratum"])
    arms = arms.sort_values("user", ignore_index=True)
    return arms.assign(**{name: pd.factorize(arms[name])[0] for name in labels})


def _held_out(rows: pd.DataFrame) -> pd.Series:
    match list(rows.filter(["held_out", "treated", "arm"])):
        case ["held_out"]:
            return rows["held_out"].astype(bool)
        case ["treated"]:
            return ~rows["treated"].astype(bool)
        case ["arm"]:
            held_out = rows["arm"].map(letters).map(_IS_HELD_OUT)
            odd = ", ".join(map(repr, rows["arm"][held_out.isna()].unique()[:5]))
            _refuse(rows, held_out.isna(), f"an arm that is neither treated nor control: {odd}")
            return held_out.astype(bool)
    raise InputError(
        "The arms need exactly one of these columns: `held_out` or `treated`, with true and "
        "false; or `arm`, with treated and control."
    )


def _refuse(rows: pd.DataFrame, faulty: pd.Series, cause: str, advice: str = "") -> None:
    if count := faulty.sum():
        raise InputError(
            f"In the arms, {count:,} of {len(rows):,} rows {'has' if count == 1 else 'have'} "
            f"{cause} (first for {rows['user'][faulty].iloc[0]!r}).{advice}"
        )
