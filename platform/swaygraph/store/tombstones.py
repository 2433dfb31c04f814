"""Who has been erased. The graph keeps a keyed hash of each id, and never the key."""

import hmac
import secrets
from collections.abc import Collection, Iterable
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from swaygraph.errors import InputError
from swaygraph.schema.layout import InGraph
from swaygraph.settings import Settings
from swaygraph.store import exclusions
from swaygraph.store.columns import write_batches
from swaygraph.store.connection import Connection, Row
from swaygraph.store.lease import Lease
from swaygraph.utils.arrays import Bools
from swaygraph.utils.files import atomically


class Tombstones:
    """A graph has one key, unless a restore has joined the erasures of two."""

    def __init__(self, connection: Connection, settings: Settings) -> None:
        self._connection = connection
        self.key_file = settings.graph_folder(str(connection.graph_id())) / InGraph.ERASURE_KEY
        self._keys = by_fingerprint(settings, read_keys(self.key_file))
        state = connection.row("privacy/state")
        self.fingerprints: list[str] = (state["key_print"] or "").split()
        self.hashes = set(state["hashes"])
        self._listed = exclusions.listed(connection, ["erased"])

    def add(self, lease: Lease, users: pd.Index) -> None:
        """From here on the erasure is unfinished, and any writer will finish it."""
        if lease.connection.schema.attached:
            # Their node stays, so a hash would hide nothing.
            lease.run("privacy/erasing", keyPrint=None)
            exclusions.put(lease, "erased", pd.Series("privacy erase", users))
            return
        if not (self._keys or self.fingerprints):
            self.keep_keys([secrets.token_hex(32)])
        self.require_keys()
        fingerprint = next(iter(self.fingerprints or self._keys))
        self.add_hashes(lease, [fingerprint], [_hash(self._keys[fingerprint], u) for u in users])

    def add_hashes(self, lease: Lease, fingerprints: list[str], hashes: list[str]) -> None:
        """As `add`, for hashes that were made with the keys that have these fingerprints."""
        self.require_keys(fingerprints)
        self.fingerprints = list(dict.fromkeys([*self.fingerprints, *fingerprints]))
        lease.run("privacy/erasing", keyPrint=" ".join(self.fingerprints))
        for batch in write_batches(len(hashes)):
            lease.run("privacy/add_hashes", hashes=hashes[batch])
        self.hashes.update(hashes)

    def add_entries(self, lease: Lease, entries: list[Row]) -> None:
        """Put a copy of the exclusion list back. Those whom it lists as erased are erased anew."""
        entries = self._unless_erased(entries)
        if listed := [row["user"] for row in entries if row["state"] == "erased"]:
            self.add(lease, pd.Index(listed, dtype="str"))
        exclusions.merge(lease, entries)

    def lasting_entries(self) -> list[Row]:
        """A copy of the exclusion list, less the flagged and those whom only a hash may name."""
        rows = [r for r in self._connection.rows("exclusions/list") if r["state"] != "flagged"]
        return rows if self._connection.schema.attached else self._unless_erased(rows)

    def keep_keys(self, keys: Collection[str]) -> None:
        saved = read_keys(self.key_file)
        if new := [key for key in keys if key not in saved]:
            with atomically(self.key_file) as draft:
                draft.touch(mode=0o600)
                draft.write_text("\n".join([*saved, *new]))
        self._keys |= {_fingerprint(key): key for key in keys}

    def cover(self, ids: pd.Index) -> Bools:
        """Which of these users have been erased, as far as this home's keys can tell."""
        erased = np.zeros(len(ids), bool)
        if len(self._listed):
            erased |= exclusions.respelled(self._connection, ids).isin(self._listed)
        for key in (self._keys[name] for name in self.fingerprints if name in self._keys):
            erased |= np.fromiter((_hash(key, name) in self.hashes for name in ids.tolist()), bool)
        return erased

    def without(self, rows: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
        """The rows that have no erased user in any of these columns."""
        for name in rows.columns.intersection(columns) if self.hashes or len(self._listed) else ():
            self.require_keys()
            ids = pd.Index(rows[name].dropna().unique(), dtype="str")
            rows = rows[~rows[name].isin(ids[self.cover(ids)])]
        return rows

    def require_keys(self, fingerprints: Iterable[str] | None = None) -> None:
        if set(self.fingerprints if fingerprints is None else fingerprints) - self._keys.keys():
            raise InputError(
                "People have been erased from this graph, and this home lacks the key that keeps "
                f"them out. Copy {self.key_file.name} from the home that erased them to "
                f"{self.key_file}, or put its text in SWAYGRAPH_ERASURE_KEY. Nothing was changed."
            )

    def _unless_erased(self, entries: list[Row]) -> list[Row]:
        erased = self.cover(pd.Index([row["user"] for row in entries], dtype="str"))
        return list(compress(entries, ~erased))


def is_erasing(connection: Connection) -> bool:
    return bool(connection.row("privacy/unfinished")["erasing"])


def mark_erased(lease: Lease) -> None:
    lease.run("privacy/finished")


def read_keys(key_file: Path) -> list[str]:
    return key_file.read_text().strip().splitlines() if key_file.exists() else []


def by_fingerprint(settings: Settings, saved: Iterable[str]) -> dict[str, str]:
    """The key in the settings, which may be a key file's whole text, and then the saved ones."""
    given = settings.erasure_key.get_secret_value() if settings.erasure_key else ""
    return {_fingerprint(key): key for key in [given, *given.splitlines(), *saved] if key}


def _fingerprint(key: str) -> str:
    """What tells one key from another."""
    return _hash(key, "")


def _hash(key: str, user: str) -> str:
    return hmac.digest(key.encode(), user.encode(), "sha256").hex()
