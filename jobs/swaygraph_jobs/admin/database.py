"""Starting, stopping and describing the database."""

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.server.private import USERNAME
from swaygraph.store.probes import gds_version, neo4j_version
from swaygraph.workspace.workspace import Workspace
from swaygraph.workspace.writing import writing


def start(workspace: Workspace) -> pd.DataFrame:
    """Start this home's private server, and say how to connect."""
    _require_private(workspace)
    workspace.begin()
    workspace.server.start()
    return server_status(workspace)


def browser(workspace: Workspace) -> pd.DataFrame:
    """Serve Neo4j Browser on loopback until the server stops. A running server is restarted."""
    _require_private(workspace)
    workspace.require_graph()
    launch = workspace.server.running()
    if launch and not launch.browser_port:
        workspace.server.fetch_jars(browser=True)  # if this fails, the server stays up
        with writing(workspace):
            pass  # refused while a job writes, which a restart would interrupt
        stop(workspace)
    workspace.server.start(browser=True)
    return server_status(workspace)


def stop(workspace: Workspace) -> bool:
    """Stop this home's private server, and say whether it was running. No other is touched."""
    workspace.close()
    return workspace.server.stop()


def server_status(workspace: Workspace) -> pd.DataFrame:
    """One row: which server this home uses, and how to connect another client. Starts nothing."""
    settings, server = workspace.settings, workspace.server
    if settings.neo4j_uri:
        row = {"server": "outside", "address": repr(workspace.connection.address)}
        row |= {"username": settings.neo4j_username}
    elif launch := server.running():
        if not server.has_graph():
            return pd.DataFrame([{"server": "private", "running": True, "holds": "no graph"}])
        row = {"server": "private", "uri": launch.uri, "username": USERNAME}
        row |= {"password_file": str(server.password_file)}
        row |= {"browser": launch.browser_url} if launch.browser_port else {}
    else:
        return pd.DataFrame([{"server": "private", "running": False, "home": str(settings.home)}])
    connection = workspace.connection
    versions = {"neo4j": neo4j_version(connection), "gds": gds_version(connection)}
    return pd.DataFrame([{**row, "running": True, **versions}])


def _require_private(workspace: Workspace) -> None:
    if workspace.settings.neo4j_uri:
        raise InputError("NEO4J_URI names an outside server, which swaygraph does not start.")
