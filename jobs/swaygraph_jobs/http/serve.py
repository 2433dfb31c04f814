"""Running the server, behind a token."""

import ipaddress
import secrets
import socket
from pathlib import Path

from swaygraph.errors import InputError, MissingExtraError
from swaygraph.schema.layout import InHome
from swaygraph.utils.progress import log
from swaygraph.workspace.predictors import predictor_of
from swaygraph.workspace.workspace import Workspace
from swaygraph_jobs.output.exporting import output_file

_SHORTEST_TOKEN = 32


def serve(workspace: Workspace, host: str = "127.0.0.1", port: int = 8765) -> None:
    """Answer over HTTP until stopped. Clients send the token that is in the home's serve.token."""
    try:
        import uvicorn

        from swaygraph_jobs.http.app import make_app
    except ModuleNotFoundError:
        raise MissingExtraError("Serving over HTTP", "serve") from None
    workspace.make(workspace.connection.graph_id())
    token_file = workspace.settings.home / InHome.TOKEN
    app = make_app(workspace, _token(token_file))
    with _listening(host, port) as listener:
        _warm_up(workspace)
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            log.warning("Other machines can connect, with no encryption. Put a TLS proxy in front.")
        place = f"[{address}]" if ":" in address else address
        log.info("Serving on http://%s:%d, with the token in %s", place, port, token_file)
        config = uvicorn.Config(app, log_config=None, access_log=False, server_header=False)
        uvicorn.Server(config).run([listener])


def _token(path: Path) -> str:
    if not path.exists():
        with output_file(path) as draft:
            draft.write_text(secrets.token_urlsafe(_SHORTEST_TOKEN))
    if path.stat().st_mode & 0o077:
        raise InputError(f"Others can read {path}. Delete it, and a new token will be made.")
    if len(token := path.read_text().strip()) < _SHORTEST_TOKEN:
        raise InputError(f"The token in {path} is too short. Delete it, and one will be made.")
    return token


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}") from None
    # Or an answer's body would wait 40 ms behind its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(workspace: Workspace) -> None:
    """So that the first client does not wait for the model and its kernels to load."""
    try:
        predictor = predictor_of(workspace)
        predictor.predict([""], [""], predictor.run.horizon)
    except InputError as error:
        log.warning("Until a run can answer, every request gets a 503. %s", error)
