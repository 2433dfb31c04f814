"""Community ids that stay put from one night to the next."""

import numpy as np
import pandas as pd


def keep_ids(found: pd.Series, published: pd.Series, first_free: int) -> pd.Series:
    """Relabel `found` so that each community keeps the published id that it overlaps most.

    Both give a label per user id. The largest overlaps choose first. Communities left over get
    new ids from `first_free`, largest first.
    """
    both = pd.DataFrame({"found": found, "published": published}).dropna().astype(np.int64)
    overlaps = both.groupby(["found", "published"]).size()
    ids: dict[int, int] = {}
    taken: set[int] = set()
    for label, old_id in overlaps.sort_values(ascending=False, kind="stable").index:
        if label not in ids and old_id not in taken:
            ids[label] = old_id
            taken.add(old_id)
    by_size = found.groupby(found).size().sort_values(ascending=False, kind="stable").index
    fresh = [label for label in by_size if label not in ids]
    ids |= {label: first_free + n for n, label in enumerate(fresh)}
    return found.map(ids).astype(np.int64)
