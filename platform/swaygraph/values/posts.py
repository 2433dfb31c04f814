"""From the scores of posts to those of people: which posts count, and how far the result holds.

Tables of posts have the columns user, period and key, which is a hash of the text.
"""

from typing import Protocol

import pandas as pd

from swaygraph.utils.arrays import uniform
from swaygraph.values.options import ValuesOptions
from swaygraph.values.text import DIMENSIONS

_BY_PERSON = ["user", "period"]


class PostScorer(Protocol):
    """Scores each text once. `name` tells it from any scorer that would give other scores."""

    @property
    def name(self) -> str: ...

    def known(self) -> pd.DataFrame:
        """The scores so far, by key."""

    def add(self, posts: pd.DataFrame) -> None:
        """Score the `text` of posts that have a `key`, and the id of their `user`."""


def sample(posts: pd.DataFrame, options: ValuesOptions) -> pd.DataFrame:
    """Up to `max_posts` different texts of each user and period that has `min_posts`.

    They are drawn by their keys, so a new post displaces at most one that is already scored.
    """
    posts = posts.drop_duplicates([*_BY_PERSON, "key"])
    posts = posts[posts.groupby(_BY_PERSON)["key"].transform("size") >= options.min_posts]
    drawn = posts.iloc[uniform(posts["key"], options.seed).argsort()]
    return drawn.groupby(_BY_PERSON).head(options.max_posts)


def means(scored: pd.DataFrame) -> pd.DataFrame:
    return scored.groupby(_BY_PERSON)[list(DIMENSIONS)].mean()


def reliability(scored: pd.DataFrame) -> pd.Series:
    """For each dimension, the share of the variance in `means` that is not the luck of the posts.

    It is the correlation between the means of two halves of each user's posts in a period,
    stepped up to their whole number by the Spearman-Brown formula.
    """
    odd = scored.groupby(_BY_PERSON).cumcount() % 2 == 1
    halves = means(scored[odd]).corrwith(means(scored[~odd])).clip(lower=0)
    return 2 * halves / (1 + halves)
