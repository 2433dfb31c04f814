"""Connecting to Ray, or starting it on this machine, for as long as one job needs it."""

import logging
import os
import secrets
import signal
import site
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from swaygraph.errors import MissingExtraError, ServerError
from swaygraph.history.workers import HERE, Workers
from swaygraph.store.read.subgraphs import GraphReader, is_loopback
from swaygraph.utils.progress import log


@contextmanager
def workers_at(place: str) -> Iterator[Callable[[GraphReader], Workers]]:
    """`place` is off, local, auto or a head's HOST:PORT. Gives what makes a graph's workers.

    If the program has connected to Ray itself, that connection is used, and left open.
    """
    if place == "off":
        yield lambda _: HERE
        return
    ray = _ray()
    from swaygraph.distributed.ray_workers import RayWorkers

    session: AbstractContextManager[object]
    if ray.is_initialized():
        session = nullcontext()
    else:
        session = local_cluster() if place == "local" else _connected(place)
    with session:
        log.info("Ray has %d cores for tasks", ray.cluster_resources().get("CPU", 0))
        yield RayWorkers


@contextmanager
def local_cluster(workers: int | None = None) -> Iterator[str]:
    """Ray on loopback, with a worker per core by default. Gives its address, and leaves nothing."""
    ray = _ray()
    # Not in the home, nor in macOS's own temporary folder: a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="sway-", dir="/tmp") as folder, _token_required():
        # Without this file in its home, Ray asks three clouds' metadata services where it is,
        # even when it reports nothing.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        environment = {
            "HOME": folder,
            "PYTHONUSERBASE": site.getuserbase(),
            "OMP_NUM_THREADS": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        try:
            with _on_loopback(), _environment(environment):
                context = _init(
                    "local",
                    num_cpus=workers,
                    num_gpus=0,
                    include_dashboard=False,
                    _temp_dir=folder,
                    # What is spilled to disk would outlive a job that was killed.
                    _system_config={"automatic_object_spilling_enabled": False},
                )
            yield context.address_info["gcs_address"]
        finally:
            ray.shutdown(wait_for_processes=True)


@contextmanager
def _connected(address: str) -> Iterator[None]:
    ray, here = _ray(), address != "auto" and is_loopback(f"//{address}")
    try:
        if address != "auto":
            # Ray itself keeps trying a wrong address for minutes.
            head = urlsplit(f"//{address}")
            socket.create_connection((head.hostname, head.port or 0), timeout=10).close()
        with _on_loopback() if here else nullcontext():
            _init(address)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        advice = "Join this machine to the cluster with `ray start`, or pass `--ray local`."
        raise ServerError(f"Cannot use Ray at {address}: {error}\n{advice}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _init(address: str, **options: Any) -> Any:
    """Ray keeps quiet, and leaves it to the program what SIGTERM does."""
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        return _ray().init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)


@contextmanager
def _on_loopback() -> Iterator[None]:
    """Otherwise Ray looks for the route to a public address, and listens on that interface."""
    from ray._private import ray_constants

    before, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
    try:
        with _environment({ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}):
            yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = before


@contextmanager
def _token_required() -> Iterator[None]:
    """Or any account on this machine could have the workers run its code."""
    from ray._private.authentication_test_utils import reset_auth_token_state

    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    try:
        with _environment(token):
            reset_auth_token_state()
            yield
    finally:
        reset_auth_token_state()


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)


def _ray() -> Any:
    try:
        import ray
    except ModuleNotFoundError:
        raise MissingExtraError("Running on Ray", "ray") from None
    return ray
