"""The command line. Each module in `commands` adds its own commands, and imports its job late."""

import logging
import pkgutil
import signal
import sys
from importlib import import_module

from swaygraph.errors import SwaygraphError
from swaygraph_jobs.cli import commands
from swaygraph_jobs.cli.app import app
from swaygraph_jobs.cli.logs import log_to_stderr


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    log_to_stderr()
    # Unwinding releases the lease. And process 1 in a container would ignore the signal.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    log = logging.getLogger("swaygraph")
    try:
        app(prog_name="swaygraph")
    except (SwaygraphError, OSError) as error:
        log.error("%s", error)
        sys.exit(getattr(error, "exit_code", 1))
    except Exception:
        log.exception("This is a fault in swaygraph.")
        sys.exit(1)
