"""The command line. Each module in `commands` adds its own commands, and imports its job late."""

import logging
import pkgutil
import signal
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any, cast

import typer

from swaygraph.errors import InputError, SwaygraphError
from swaygraph_jobs.cli import commands
from swaygraph_jobs.cli.app import app
from swaygraph_jobs.cli.logs import log_to_stderr


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    # Whatever the locale, as in the files that we write.
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="surrogateescape")
    log_to_stderr()
    # Unwinding releases the lease. And process 1 in a container would ignore the signal.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    log = logging.getLogger("swaygraph")
    try:
        root = typer.main.get_command(app)
        _prepare(root, next(option for option in root.params if option.name == "home"))
        root(prog_name="swaygraph")
    except (SwaygraphError, OSError) as error:
        log.error("%s", error)
        sys.exit(getattr(error, "exit_code", 1))
    except Exception:
        log.exception("This is a fault in swaygraph.")
        sys.exit(1)


def _prepare(command: Any, home: Any) -> None:
    command.short_help = (command.help or "").partition("\n\n")[0]  # which lists never cut off
    for parameter in command.params:
        parameter.callback = parameter.callback or _bounded
    if hasattr(command, "commands"):
        for inner in command.commands.values():
            _prepare(inner, home)
    elif all(parameter.name != "home" for parameter in command.params):
        command.params.append(home)


def _bounded(_: object, parameter: Any, value: object) -> object:
    """Python takes a whole number of any size, but arrays and Neo4j do not."""
    if isinstance(value, int) and abs(value) >= 2**63:
        raise InputError(f"The number given for {parameter.opts[0]} is too large.")
    return value
