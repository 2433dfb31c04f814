import numpy as np
import pandas as pd
import pytest

from swaygraph.utils.arrays import keys_of
from swaygraph.values import posts
from swaygraph.values.options import ValuesOptions
from swaygraph.values.text import DIMENSIONS


def test_a_sample_is_bounded_and_hardly_changes_with_a_new_post():
    said = {"few": list("ab"), "repeats": list("aabbb"), "some": list("abc"), "many": range(50)}
    rows = pd.Series(said).explode().astype("str").rename_axis("user").reset_index(name="text")
    rows = rows.assign(period=0, key=keys_of(rows["text"]))
    options = ValuesOptions(min_posts=3, max_posts=10)
    chosen = posts.sample(rows, options)
    assert chosen["user"].value_counts().to_dict() == {"many": 10, "some": 3}
    assert set(posts.sample(rows[::-1], options).index) == set(chosen.index)
    assert len(posts.sample(rows.drop(chosen.index[0]), options).index.difference(chosen.index)) < 2


def test_reliability_is_the_share_of_variance_that_is_the_persons():
    rng, user = np.random.default_rng(0), np.arange(4000).repeat(10)
    spread = np.array([0, 0.1, 0.3, 1, 3])
    scores = rng.normal(0, spread, (4000, 5))[user] + rng.normal(size=(len(user), 5))
    scored = pd.DataFrame(scores, columns=list(DIMENSIONS)).assign(user=user, period=0)
    expected = spread**2 / (spread**2 + 1 / 10)
    assert posts.reliability(scored).tolist() == pytest.approx(expected, abs=0.05)
