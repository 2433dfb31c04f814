"""The home's copy of who and what is left out of its private database, for a restore to put back.

It has a file for each graph, so that a database which is lost and made anew overwrites nothing.
"""

import shutil
from collections.abc import Iterable
from os.path import getmtime
from pathlib import Path
from typing import Any, NamedTuple

from swaygraph.errors import InputError
from swaygraph.schema.layout import InHome
from swaygraph.settings import Settings
from swaygraph.store import exclusions
from swaygraph.store.connection import Connection, Row
from swaygraph.store.lease import Lease
from swaygraph.store.publish.predictions import withdraw, withdraw_categories
from swaygraph.store.tombstones import Tombstones, by_fingerprint, is_erasing, read_keys
from swaygraph.utils.files import atomically
from swaygraph.utils.manifests import read_manifest, write_manifest
from swaygraph.workspace import erasure

FORMAT = 1


class Suppressions(NamedTuple):
    """`entries` are the exclusion list's. The erased are `hashes`, by keys with these `prints`."""

    entries: list[Row]
    categories: list[str]
    hashes: list[str]
    prints: list[str]
    keys: list[str]


def file_of(connection: Connection, settings: Settings) -> Path:
    return settings.home / InHome.SUPPRESSIONS / f"{connection.graph_id()}.json"


def save(connection: Connection, settings: Settings) -> None:
    # In the middle of a restore, the database knows less than the copy.
    if not (settings.neo4j_uri or settings.restore_mark.exists()) and connection.graph_id():
        _save(connection, settings)


def saved(settings: Settings) -> dict[Path, Suppressions]:
    """Oldest first."""
    paths = sorted(settings.home.glob(f"{InHome.SUPPRESSIONS}/*.json"), key=getmtime)
    return {path: Suppressions(**read_manifest(path, FORMAT)) for path in paths}


def forget(settings: Settings) -> None:
    if not settings.neo4j_uri and (settings.home / InHome.SUPPRESSIONS).exists():
        shutil.rmtree(settings.home / InHome.SUPPRESSIONS)


def require_keys(settings: Settings, key_files: Iterable[Path]) -> None:
    """So that a restore which could not erase people again never begins."""
    keys = [key for path in key_files for key in read_keys(path)]
    for path, copy in saved(settings).items():
        if set(copy.prints) - by_fingerprint(settings, [*copy.keys, *keys]).keys():
            raise InputError(
                "People have been erased, and erasing them from the dump needs their key: put it "
                "in SWAYGRAPH_ERASURE_KEY. If it is lost, `swaygraph clean --forget-opt-outs` or, "
                f"with a broken database, deleting {path} forgets them. Nothing was changed."
            )


def reinstate(connection: Connection, settings: Settings) -> bool:
    """End a restore: add the copies to what the database knows. Says whether anyone was erased."""
    copies, erasing = saved(settings), False
    if any(map(any, copies.values())):
        with Lease(connection, folder=settings.home) as lease:
            for copy in copies.values():
                _add(lease, settings, copy)
            if erasing := is_erasing(connection):
                erasure.carry_out(lease, settings, only_graph=True)
            withdraw(lease, exclusions.listed(connection))
            withdraw_categories(lease, exclusions.categories(connection))
            _save(connection, settings)
        for path in copies.keys() - {file_of(connection, settings)}:
            path.unlink()
    settings.restore_mark.unlink()
    return erasing


def _save(connection: Connection, settings: Settings) -> None:
    tombstones, path = Tombstones(connection, settings), file_of(connection, settings)
    fields: dict[str, Any] = Suppressions(
        tombstones.lasting_entries(),
        exclusions.categories(connection),
        sorted(tombstones.hashes),
        tombstones.fingerprints,
        read_keys(tombstones.key_file),
    )._asdict()
    if not path.exists() or read_manifest(path, FORMAT) != fields:
        with atomically(path) as draft:
            draft.touch(mode=0o600)
            write_manifest(draft, FORMAT, fields)


def _add(lease: Lease, settings: Settings, copy: Suppressions) -> None:
    connection = lease.connection
    tombstones = Tombstones(connection, settings)
    tombstones.keep_keys(copy.keys)
    if new := sorted(set(copy.hashes) - tombstones.hashes):
        tombstones.add_hashes(lease, copy.prints, new)
    tombstones.add_entries(lease, copy.entries)
    exclusions.set_categories(lease, {*exclusions.categories(connection), *copy.categories})
