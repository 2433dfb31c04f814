"""A home's settings and its way to a database. Light to import, so that queries start quickly."""

import os
from pathlib import Path
from threading import RLock
from typing import Any, Self

from swaygraph.errors import InputError
from swaygraph.schema.layout import InHome
from swaygraph.schema.mapping import GraphMapping
from swaygraph.server.folders import make_home
from swaygraph.server.private import USERNAME, PrivateServer
from swaygraph.settings import read_settings
from swaygraph.store.connection import Address, Connection

_is_there = os.path.exists  # unlike Path.exists, it is false in a folder that we may not read


class Home:
    """Takes any setting by name. Nothing is started or written until it is needed."""

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        self.settings = read_settings(home=home, **settings)
        self.server = PrivateServer(self.settings)
        self._connection: Connection | None = None
        self._connecting = RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect. A private server stays up."""
        if self._connection:
            self._connection.close()
            self._connection = None

    @property
    def connection(self) -> Connection:
        with self._connecting:
            if not self.settings.neo4j_uri and not self.server.running():
                self.close()
            if self._connection is None:
                self._connection = self.connect(self.settings.mapping)
            return self._connection

    def connect(self, mapping: GraphMapping | None) -> Connection:
        """A new connection, which the caller closes. It never makes a database: see `begin`."""
        if address := self.outside_address():
            return Connection(address, mapping, self.stand_in, self.settings.stale_after)
        self.require_graph()
        private = Address(self.server.start().uri, USERNAME, self.server.password)
        return Connection(private, mapping, None, self.settings.stale_after)

    def outside_address(self) -> Address | None:
        settings = self.settings
        login = settings.neo4j_username, settings.neo4j_password.get_secret_value()
        uri = settings.neo4j_uri
        return Address(uri, *login, settings.neo4j_database) if uri else None

    def stand_in(self) -> Address:
        """The private server, for Louvain, which stores nothing there."""
        return Address(self.server.stand_in().uri, USERNAME, self.server.password)

    def begin(self) -> None:
        """Make the private database if it is wanted. Only for jobs that need no earlier data."""
        if not self.settings.neo4j_uri:
            self.server.begin()

    def has_graph(self) -> bool:
        return bool(self.settings.neo4j_uri) or self.server.has_graph()

    def require_graph(self) -> None:
        if not self.has_graph():
            advice = "Load data with `swaygraph load`, or check --home and NEO4J_URI."
            if above := self._homes_above():
                advice = f"Did you mean {above[0]}? Then run this in {above[0].parent}."
            raise InputError(f"There is no database in {self.settings.home}. {advice}")

    def make(self, graph_id: str | None) -> None:
        """Make the home for a write, unless the graph's files are in one further up."""
        home = self.settings.home
        for found in [] if home.exists() else self._homes_above():
            if _is_there(found / InHome.GRAPHS / str(graph_id)):
                raise InputError(
                    f"There is no home at {home}, and this graph's files are in {found}. "
                    f"Run this in {found.parent}, or pass --home."
                )
        make_home(home)

    def _homes_above(self) -> list[Path]:
        """Homes and settings files in the folders above this home's own, nearest first."""
        home = self.settings.home
        signs = {home.name: InHome.GRAPHS, ".swaygraph": "", "swaygraph.toml": ""}
        return [
            folder / name
            for folder in home.parent.parents
            for name, inside in signs.items()
            if _is_there(folder / name / inside)
        ]
