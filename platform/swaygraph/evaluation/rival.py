"""Scores that were made elsewhere, as one more entry in the forecast protocol."""

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.evaluation.protocols.base import FoldScores
from swaygraph.evaluation.protocols.forecast import ForecastFold
from swaygraph.scoring.top_k import ITEMS_PER_USER
from swaygraph.times import format_time
from swaygraph.utils.arrays import rank_within, uniform
from swaygraph.utils.progress import log

_PAIR = ["user", "item"]


class Rival:
    """From the columns user, item, score and perhaps cutoff. A pair with no score ranks last.

    Scores say nothing of when they were made, so the cutoff must be given and is never assumed.
    """

    def __init__(self, scores: pd.DataFrame, cutoff: int | None) -> None:
        if scores.empty:
            raise InputError("The rival has no scores.")
        stated = scores.get("cutoff", pd.Series(None, scores.index, "Int64"))
        if cutoff is not None and len(other := stated[stated.fillna(cutoff) != cutoff]):
            raise InputError(
                f"--cutoff is {format_time(cutoff)}, but the rival has scores as of "
                f"{format_time(int(other.iloc[0]))}."
            )
        if cutoff is None and stated.isna().any():
            raise InputError(
                "Say as of when the rival's scores were made, with --cutoff or in every row of a "
                "`cutoff` column. They must use nothing from that time on."
            )
        scores = scores.assign(cutoff=stated if cutoff is None else cutoff).drop_duplicates()
        for user, item in scores.loc[scores.duplicated([*_PAIR, "cutoff"]), _PAIR].to_numpy():
            raise InputError(f"The rival has two scores for user {user!r} and item {item!r}.")
        self._scores = scores
        self.cutoffs: list[int] = sorted(scores["cutoff"].unique().tolist())

    def answer(self, fold: ForecastFold) -> FoldScores:
        history = fold.past.history()
        scores = self._scores[self._scores["cutoff"] == history.as_of]
        user, item = history.numbers(scores)
        known = (user >= 0) & (item >= 0)
        if not known.any():
            raise InputError(
                f"None of the rival's pairs has a user and an item that were known on "
                f"{format_time(history.as_of)}. Check its ids."
            )
        if not known.all():
            log.warning("%d of the rival's pairs were unknown at the cutoff.", (~known).sum())
        score = fold.rows[_PAIR].merge(scores, how="left")["score"].fillna(-np.inf).to_numpy()

        asked = known & np.isin(user, fold.top_ten.users) & history.open_items(fold.horizon)[item]
        asked[asked] = ~history.settled(user[asked], item[asked])
        user, item, worth = user[asked], item[asked], scores["score"].to_numpy()[asked]
        # The order of the rows must not settle equal scores.
        order = np.lexsort((uniform(history.item_keys[item]), -worth, user))
        order = order[rank_within(user[order]) < ITEMS_PER_USER]
        lists = pd.DataFrame({"user": user[order], "item": item[order]})
        return FoldScores(score, np.nan, fold.top_ten.figures(lists))
