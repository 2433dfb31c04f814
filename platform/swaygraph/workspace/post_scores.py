"""The scores of posts, kept in the home so that each text is encoded once."""

import uuid
from functools import cached_property
from pathlib import Path

import pandas as pd

from swaygraph.schema.layout import InHome
from swaygraph.server.folders import make_private
from swaygraph.utils import files
from swaygraph.values.options import ValuesOptions
from swaygraph.values.text import DIMENSIONS, TextScorer
from swaygraph.workspace.workspace import Workspace


class PostScores:
    """A `PostScorer`. Files are only ever added, so it needs no lease and survives a crash.

    Each row names its post's author, by which an erasure finds it.
    """

    def __init__(self, workspace: Workspace, options: ValuesOptions) -> None:
        self._workspace, self._options = workspace, options
        self._folder = workspace.settings.home / InHome.POST_SCORES

    @property
    def name(self) -> str:
        return self._scorer.name

    def known(self) -> pd.DataFrame:
        columns = {"key": "uint64"} | dict.fromkeys(DIMENSIONS, "float64")
        parts = [pd.DataFrame(columns=list(columns)).astype(columns)]
        for path in sorted(self._folder.glob(f"{self.name}-*.parquet")):
            try:
                parts.append(pd.read_parquet(path, columns=list(columns)))
            except (OSError, ValueError):
                path.unlink(missing_ok=True)  # its posts are encoded again
        return pd.concat(parts).drop_duplicates("key").set_index("key")

    def add(self, posts: pd.DataFrame) -> None:
        workspace = self._workspace
        scores = self._scorer.score(posts["text"].tolist())
        workspace.make(workspace.connection.graph_id())
        make_private(self._folder)
        path = self._folder / f"{self.name}-{uuid.uuid4().hex}.parquet"
        rows = posts[["user", "key"]].reset_index(drop=True).join(scores)
        _save(rows, path)
        # An erasure that ran while these were encoded came too early to see the file.
        if (erased := workspace.tombstones.cover(pd.Index(rows["user"]))).any():
            _save(rows[~erased], path)

    @cached_property
    def _scorer(self) -> TextScorer:
        options = self._options
        return TextScorer(options.encoder, options.encoder_folder, self._workspace.settings.device)


def _save(rows: pd.DataFrame, path: Path) -> None:
    with files.atomically(path) as draft:
        rows.to_parquet(draft, index=False)
