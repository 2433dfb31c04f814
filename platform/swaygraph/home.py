"""A home's settings and its way to a database. Light to import, so that queries start quickly."""

from pathlib import Path
from typing import Any, Self

from swaygraph.mapping import GraphMapping
from swaygraph.server.private import USERNAME, PrivateServer
from swaygraph.settings import read_settings
from swaygraph.store.connection import Address, Connection


class Home:
    """Takes any setting by name. Nothing is started or written until it is needed."""

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        self.settings = read_settings(home=home, **settings)
        self.server = PrivateServer(self.settings)
        self._connection: Connection | None = None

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
        if not self.settings.neo4j_uri and not self.server.running():
            self.close()
        if self._connection is None:
            self._connection = self.connect(self.settings.mapping)
        return self._connection

    def connect(self, mapping: GraphMapping | None) -> Connection:
        """A new connection, which the caller closes."""
        settings = self.settings
        if not settings.neo4j_uri:
            return Connection(self._private_address(), mapping, None, settings.stale_after)
        login = settings.neo4j_username, settings.neo4j_password.get_secret_value()
        address = Address(settings.neo4j_uri, *login, settings.neo4j_database)
        return Connection(address, mapping, self._private_address, settings.stale_after)

    def _private_address(self) -> Address:
        return Address(self.server.start().uri, USERNAME, self.server.password)
