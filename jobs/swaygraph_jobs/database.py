"""Starting, stopping and describing the database."""

import pandas as pd

from swaygraph.errors import InputError
from swaygraph.server.private import USERNAME
from swaygraph.workspace import Workspace


def start(workspace: Workspace) -> pd.DataFrame:
    """Start this home's private server, and say how to connect."""
    if workspace.settings.neo4j_uri:
        raise InputError("NEO4J_URI names an outside server, which swaygraph does not start.")
    workspace.server.start()
    return status(workspace)


def stop(workspace: Workspace) -> bool:
    """Stop this home's private server, and say whether it was running. No other is touched."""
    workspace.close()
    return workspace.server.stop()


def status(workspace: Workspace) -> pd.DataFrame:
    """One row: which server this home uses, and how to connect another client. Starts nothing."""
    settings, server = workspace.settings, workspace.server
    if settings.neo4j_uri:
        row = {"server": "outside", "address": repr(workspace.connection.address)}
        row |= {"username": settings.neo4j_username}
    elif launch := server.running():
        row = {"server": "private", "uri": launch.uri, "username": USERNAME}
        row |= {"password_file": str(server.password_file)}
    else:
        return pd.DataFrame([{"server": "private", "running": False, "home": str(settings.home)}])
    return pd.DataFrame([{**row, "running": True, **workspace.connection.row("graph/versions")}])
