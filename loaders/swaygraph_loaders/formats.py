"""Files as others publish them. A format declares the options that read each of its tables."""

from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import ValidationError

from swaygraph.errors import InputError
from swaygraph.schema.sources import said_of
from swaygraph.schema.tables import TABLES
from swaygraph.settings import Settings, describe
from swaygraph_loaders.options import ReadOptions
from swaygraph_loaders.readers.cells import unquoted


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
    venues = _leading(lines, ["item", "name", "latitude", "longitude"])
    return venues.apply(unquoted).assign(kind="venue")


def _bao_tips(lines: pd.Series, file: str) -> pd.DataFrame:
    """A user, then a group per tip: venue, null, text, time, and any number of other fields."""
    # Some tips have a 0 before their text.
    fields, position = _fields(lines.str.replace('\tnull\t0\t"', '\tnull\t"'), "\t")
    fields = unquoted(fields)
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


_TABS = {"separator": "\t", "quotes": False}
_PAIRS = {"friends": {"header": "user,friend"}, "follows": {"header": "follower,followee"}}
_SNAP: dict[str, Any] = _PAIRS | {
    # The published files have rows that lack fields, and places off the globe.
    "actions": _TABS | {"header": "user,time,,,item", "skip_invalid": True},
    "items": {"unfold": _snap_places, "skip_invalid": True},
}
FORMATS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(["snap", "gowalla", "brightkite"], _SNAP),
    "foursquare-bao": _PAIRS
    | {
        "actions": {"unfold": _bao_tips, "columns": {"status": ""}},
        "posts": {"unfold": _bao_tips},
        "items": {"unfold": _bao_venues},
    },
    "foursquare-yang": _PAIRS | {"actions": _TABS | {"header": "user,item,time,"}},
    "plancast": _PAIRS | {"actions": {"header": "user,item"}},
    "flixster": _PAIRS | {"actions": {"stray_nuls": True}},
    "postgres": {
        name: {"header": ",".join(table.columns), "backslash_escapes": True}
        for name, table in TABLES.items()
    },
    "cascades": _PAIRS | {"actions": {"unfold": _cascades, "time_format": "epoch-seconds"}},
}


class Reading(NamedTuple):
    """How inputs are read: by their format, then swaygraph.toml, then flags. None is no flag."""

    settings: Settings | None = None
    flags: Mapping[str, Any] = {}

    def options(self, table: str, path: Path | None = None) -> ReadOptions:
        layers = [{name: value for name, value in self.flags.items() if value is not None}]
        if settings := self.settings:
            general = {"attributes": dict(settings.attributes), "url": settings.database_url}
            layers[:0] = [general, *said_of(settings.sources, table, path)]
        if (format := ChainMap(*layers[::-1]).get("format", "")) not in ("", *FORMATS):
            raise InputError(f"There is no format {format!r}. There are: {', '.join(FORMATS)}.")
        layers = [*layers[::-1], FORMATS.get(format, {}).get(table, {})]
        columns = ChainMap(*(layer.get("columns", {}) for layer in layers))
        try:
            options = ReadOptions.model_validate({**ChainMap(*layers), "columns": dict(columns)})
        except ValidationError as error:
            raise InputError(f"Bad option: {describe(error)}") from None
        ours = {name: (*t.columns, *options.attributes.get(name, ())) for name, t in TABLES.items()}
        known = {f"{name}.{column}" for name in ours for column in ours[name]}
        if unknown := columns.keys() - known - {name.partition(".")[2] for name in known}:
            raise InputError(f"--column takes OURS=THEIRS, and no table has {min(unknown)!r}.")
        return options


def places_come_with_actions(format: str | None) -> bool:
    return FORMATS.get(format or "") is _SNAP
