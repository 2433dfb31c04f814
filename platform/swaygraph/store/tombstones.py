"""Who has been erased. The graph keeps a keyed hash of each id, and never the key."""

import hmac
import secrets
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from swaygraph.arrays import Bools
from swaygraph.errors import InputError
from swaygraph.files import atomically
from swaygraph.store import exclusions
from swaygraph.store.columns import batches
from swaygraph.store.connection import Connection
from swaygraph.store.lease import Lease

_NO_ID = ""  # its hash tells one key from another


class Tombstones:
    """`key`, if given, takes the place of the one in `key_file`."""

    def __init__(self, connection: Connection, key_file: Path, key: str | None = None) -> None:
        self._key_file = key_file
        self._key = key or (key_file.read_text().strip() if key_file.exists() else None)
        state = connection.row("privacy/state")
        self._key_print, self._hashes = state["key_print"], set(state["hashes"])
        self._listed = exclusions.listed(connection, ["erased"])

    def add(self, lease: Lease, users: pd.Index) -> None:
        """From here on the erasure is unfinished, and any writer will finish it."""
        if lease.connection.schema.attached:
            # Their node stays, so a hash would hide nothing.
            lease.run("privacy/erasing", keyPrint=None)
            exclusions.put(lease, "erased", pd.Series("privacy erase", users))
            return
        if self._key is None and self._key_print is None:
            self._key = secrets.token_hex(32)
            with atomically(self._key_file) as draft:
                draft.touch(mode=0o600)
                draft.write_text(self._key)
        self._require_key()
        lease.run("privacy/erasing", keyPrint=self._hash(_NO_ID))
        hashes = list(map(self._hash, users))
        for batch in batches(len(hashes)):
            lease.run("privacy/add_hashes", hashes=hashes[batch])

    def cover(self, ids: pd.Index) -> Bools:
        """Which of these users have been erased."""
        if not self._hashes:
            return np.asarray(ids.isin(self._listed))
        self._require_key()
        return np.fromiter((self._hash(name) in self._hashes for name in ids.tolist()), bool)

    def without(self, rows: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
        """The rows that have no erased user in any of these columns."""
        for name in rows.columns.intersection(columns) if self._hashes or len(self._listed) else ():
            ids = pd.Index(rows[name].dropna().unique(), dtype="str")
            rows = rows[~rows[name].isin(ids[self.cover(ids)])]
        return rows

    def _require_key(self) -> None:
        if self._key is None or self._key_print not in (None, self._hash(_NO_ID)):
            raise InputError(
                "People have been erased from this graph, and this home lacks the key that keeps "
                f"them out. Copy {self._key_file.name} from the home that erased them to "
                f"{self._key_file}, or put its text in SWAYGRAPH_ERASURE_KEY. Nothing was changed."
            )

    def _hash(self, user: str) -> str:
        assert self._key
        return hmac.digest(self._key.encode(), user.encode(), "sha256").hex()
