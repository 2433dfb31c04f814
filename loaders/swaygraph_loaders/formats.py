"""Files as others publish them. A format declares the options that read each of its tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from swaygraph.errors import InputError
from swaygraph.schema.tables import TABLES
from swaygraph_loaders.options import ReadOptions


def _fields(lines: pd.Series, separator: str) -> tuple[pd.Series, pd.Series]:
    """The fields of all the lines, indexed by line, and the position of each in its line."""
    split = pc.split_pattern_regex(pa.array(lines), separator)
    numbers = lines.index.repeat(np.asarray(pc.list_value_length(split)))
    fields = pd.Series(pd.array(pc.list_flatten(split), dtype="str"), numbers)
    return fields, fields.groupby(level=0).cumcount()


def _leading(lines: pd.Series, names: list[str]) -> pd.DataFrame:
    """The first fields of lines that may have any number."""
    fields, position = _fields(lines, "\t")
    columns = {name: fields[position == at] for at, name in enumerate(names) if name}
    return pd.DataFrame(columns, lines.index)


def _snap_places(lines: pd.Series, file: str) -> pd.DataFrame:
    places = _leading(lines, ["", "", "latitude", "longitude", "item"]).fillna("")
    zero = r"[-0.]*"  # 0, 0 stands for a place that is not known
    unknown = places["latitude"].str.fullmatch(zero) & places["longitude"].str.fullmatch(zero)
    return places[~unknown].drop_duplicates(keep="last")


def _bao_venues(lines: pd.Series, file: str) -> pd.DataFrame:
    return _leading(lines, ["item", "name", "latitude", "longitude"]).assign(kind="venue")


def _bao_tips(lines: pd.Series, file: str) -> pd.DataFrame:
    """A user, then a group per tip: venue, null, text, time, and any number of other fields."""
    fields, position = _fields(lines, "\t")
    mark, text, time = (fields.groupby(level=0).shift(-ahead) for ahead in (1, 2, 3))
    likely = time.str.fullmatch(r"\d{9,10}") | fields.str.fullmatch("[0-9a-f]{24}")
    start = ((position > 0) & (mark == "null") & likely).to_numpy()
    tips = pd.DataFrame({"item": fields[start], "text": text[start], "time": time[start]})
    # A line with fields but no tip stays, to be reported.
    more = fields[(position > 0) & (fields.str.strip() != "")].index
    return fields[position == 0].loc[more.unique()].to_frame("user").join(tips)


def _cascades(lines: pd.Series, file: str) -> pd.DataFrame:
    """Users and times in turn, perhaps after "item;". An item with no name is called file:line."""
    named = lines.str.contains(";", regex=False)
    items = lines.str.replace(";.*", "", regex=True).where(
        named, f"{file}:" + lines.index.astype("str")
    )
    steps = lines.str.replace("^[^;]*;", "", regex=True).str.strip(" \t,")
    # In "root user time, user time", the root has the time of the first to follow.
    steps = steps.str.replace(r"^([^\s,]+) ([^\s,]+) ([^\s,]+)(,|$)", r"\1 \3,\2 \3\4", regex=True)
    fields, position = _fields(steps, r"[\s,]+")
    user = (position % 2 == 0).to_numpy()
    rows = pd.DataFrame({"user": fields[user], "time": fields.groupby(level=0).shift(-1)[user]})
    # After a missing field, users would be taken for times.
    uneven = rows["time"].isna().groupby(level=0).transform("any")
    return rows.assign(time=rows["time"].mask(uneven)).join(items.rename("item"))


def _tabs(header: str, **more: Any) -> ReadOptions:
    return ReadOptions(header=header, separator="\t", quotes=False, **more)


_PAIRS = {
    "friends": ReadOptions(header="user,friend"),
    "follows": ReadOptions(header="follower,followee"),
}
_SNAP = _PAIRS | {
    # The published files have rows that lack fields, and places off the globe.
    "actions": _tabs("user,time,,,item", skip_invalid=True),
    "items": ReadOptions(unfold=_snap_places, skip_invalid=True),
}
FORMATS: dict[str, dict[str, ReadOptions]] = {
    "snap": _SNAP,
    "gowalla": _SNAP,
    "brightkite": _SNAP,
    "foursquare-bao": _PAIRS
    | {
        "actions": ReadOptions(unfold=_bao_tips, columns={"status": ""}),
        "posts": ReadOptions(unfold=_bao_tips),
        "items": ReadOptions(unfold=_bao_venues),
    },
    "foursquare-yang": _PAIRS | {"actions": _tabs("user,item,time,")},
    "plancast": _PAIRS | {"actions": ReadOptions(header="user,item")},
    "flixster": _PAIRS | {"actions": ReadOptions(encoding="utf-16")},
    "postgres": {
        name: ReadOptions(header=",".join(table.columns), backslash_escapes=True)
        for name, table in TABLES.items()
    },
    "cascades": _PAIRS | {"actions": ReadOptions(unfold=_cascades, time_format="epoch-seconds")},
}


def options_for(format: str | None, flags: Mapping[str, Any]) -> dict[str, ReadOptions]:
    """For each table, the format's declaration with the user's flags on top. None is no flag."""
    if format is not None and format not in FORMATS:
        raise InputError(f"There is no format {format!r}. There are: {', '.join(FORMATS)}.")
    declared = FORMATS[format] if format else {}
    given = {name: value for name, value in flags.items() if value is not None}
    known = {f"{name}.{column}" for name, table in TABLES.items() for column in table.columns}
    known |= {f"{name}.{a}" for name, its in given.get("attributes", {}).items() for a in its}
    known |= {name.partition(".")[2] for name in known}
    if unknown := given.get("columns", {}).keys() - known:
        raise InputError(
            f"--column takes OURS=THEIRS, as in user=login, and no table has {min(unknown)!r}."
        )
    if given.get("separator") in ("tab", r"\t"):
        given["separator"] = "\t"
    columns = dict(given.pop("columns", {}))
    bases = {name: declared.get(name, ReadOptions()) for name in TABLES}
    return {
        name: replace(base, **given, columns={**base.columns, **columns})
        for name, base in bases.items()
    }


def places_come_with_actions(format: str | None) -> bool:
    return FORMATS.get(format or "") is _SNAP
