"""Text to Schwartz's five higher-order values, by the dictionary that pyvalues ships."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# The dictionary lists words for the ten basic values.
DIMENSIONS = {
    "conservation": ("Conformity", "Security", "Tradition"),
    "hedonism": ("Hedonism",),
    "openness_to_change": ("Self-Direction", "Stimulation"),
    "self_enhancement": ("Achievement", "Power"),
    "self_transcendence": ("Benevolence", "Universalism"),
}
_DICTIONARIES = "pyvalues/assets/dictionaries/20221007"


def count_words(texts: Sequence[str], language: str) -> pd.DataFrame:
    """For each text, its number of `words`, and of words for each dimension.

    It finds the words that pyvalues' own classifier does, which only says whether there are any.
    """
    dictionary = _dictionary(language)
    bare = pc.replace_substring_regex(pc.utf8_lower(pa.array(texts, pa.large_string())), r"\pP", "")
    split = pc.utf8_split_whitespace(bare)
    words, text = pc.list_flatten(split), pc.list_parent_indices(split).to_numpy()
    entry = pc.index_in(words, pa.array(dictionary.index, pa.large_string()))
    entry = entry.fill_null(-1).to_numpy()
    counts = {"words": np.bincount(text, pc.binary_length(words).to_numpy() > 0, len(texts))}
    text, entry = text[entry >= 0], entry[entry >= 0]
    for dimension, belongs in dictionary.items():
        counts[dimension] = np.bincount(text, belongs.to_numpy()[entry], len(texts))
    return pd.DataFrame(counts, dtype=np.int64)


def enough(counts: pd.DataFrame, min_words: int) -> pd.Series:
    """Text with no word of the dictionary, as in another language, is too little at any length."""
    return (counts["words"] >= min_words) & counts[list(DIMENSIONS)].any(axis="columns")


def score(counts: pd.DataFrame) -> pd.DataFrame:
    """Each dimension's share of a row's value words: values are priorities among one another.

    One word is added to each dimension, so that a few words cannot make an extreme score.
    """
    hits = counts[list(DIMENSIONS)] + 1
    return hits.div(hits.sum(axis="columns"), axis="index")


@cache
def _dictionary(language: str) -> pd.DataFrame:
    """Whether each word, in rows, belongs to each dimension."""
    # Importing pyvalues would take longer than scoring most graphs' posts.
    source = distribution("pyvalues").locate_file(f"{_DICTIONARIES}/{language}.json")
    listed = json.loads(Path(str(source)).read_bytes())
    members = {
        dimension: {word.lower(): True for value in values for word in listed[value]}
        for dimension, values in DIMENSIONS.items()
    }
    return pd.DataFrame(members).notna().drop("", errors="ignore")  # the French one lists ""
