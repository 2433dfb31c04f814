"""How one input is read."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from swaygraph.schema.sources import Source
from swaygraph.schema.tables import Role

# Takes a file's distinct ids that look escaped. Gives those whose apostrophe is part of the id.
LiteralIds = Callable[[pd.Series, Role], pd.Series]


class ReadOptions(Source):
    """All that the user said of it, and what a format or a job adds."""

    # Takes a file's lines and its name. Gives rows, indexed by the line that each came from.
    unfold: Callable[[pd.Series, str], pd.DataFrame] | None = None
    backslash_escapes: bool = False
    stray_nuls: bool = False
    literal_ids: LiteralIds | None = None
    attributes: Mapping[str, Sequence[str]] = {}  # by table
