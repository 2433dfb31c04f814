"""Fit the heads in swaygraph/values/heads, one for each encoder. It never reads the test split.

python -m scripts.fit_value_heads VALUEEVAL EMBEDDINGS

VALUEEVAL is a folder with Touché23-ValueEval as training.csv.gz and validation.csv.gz: each
argument's Premise, and a column of 0 or 1 for each label. EMBEDDINGS is a folder in which the
embeddings are kept for the next run.
"""

import argparse
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from swaygraph.utils.arrays import Floats
from swaygraph.values.options import Encoder
from swaygraph.values.text import DIMENSIONS, PROBE, Head, embed, head_file

INVERSE_PENALTIES = (0.1, 0.3, 1, 3, 10)


def labels_of(arguments: pd.DataFrame, *dimensions: str) -> pd.DataFrame:
    """Face and Humility lie between two dimensions, and belong to neither."""
    basics = tuple(basic for dimension in dimensions for basic in DIMENSIONS[dimension])
    return arguments.loc[:, arguments.columns.str.startswith(basics)]


def aucs(arguments: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    return scores.apply(
        lambda score: roc_auc_score(labels_of(arguments, score.name).any(axis="columns"), score)
    )


def fit(arguments: pd.DataFrame, features: Floats, c: float) -> Head:
    labels = labels_of(arguments, *DIMENSIONS)
    fits = [LogisticRegression(C=c, max_iter=1000).fit(features, labels[n]) for n in labels]
    weights, biases = np.vstack([f.coef_ for f in fits]), np.hstack([f.intercept_ for f in fits])
    return Head(labels.columns.to_numpy(str), weights, biases, probe=np.empty(0))


def tuned(training: pd.DataFrame, validation: pd.DataFrame, features: Floats) -> Head:
    """Choose the penalty on the validation split, and fit on both. `features` has both's rows."""
    seen, unseen = features[: len(training)], features[len(training) :]
    tried = {
        c: aucs(validation, fit(training, seen, c).score(unseen)).mean() for c in INVERSE_PENALTIES
    }
    c = max(tried, key=tried.get)
    print(f"C = {c} has a mean AUC of {tried[c]:.3f} on the validation split")
    return fit(pd.concat([training, validation]), features, c)


def save_head(name: str, valueeval: Path, kept: Path) -> None:
    encoder, file = SentenceTransformer(name), head_file(name)
    splits, embeddings = [], []
    for split in ("training", "validation"):
        splits.append(pd.read_csv(valueeval / f"{split}.csv.gz"))
        saved = kept / f"{file.stem}-{split}.npy"
        if not saved.exists():
            np.save(saved, embed(encoder, splits[-1]["Premise"].tolist()))
        embeddings.append(np.load(saved))
    head = tuned(*splits, np.vstack(embeddings))._replace(probe=embed(encoder, [PROBE])[0])
    np.savez(file, **head._asdict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("valueeval", type=Path)
    parser.add_argument("embeddings", type=Path)
    given = parser.parse_args()
    given.embeddings.mkdir(parents=True, exist_ok=True)
    for name in get_args(Encoder):
        print(name)
        save_head(name, given.valueeval, given.embeddings)
