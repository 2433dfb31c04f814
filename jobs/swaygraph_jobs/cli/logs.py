"""Progress and warnings on stderr."""

import logging
import time


class _Plain(logging.Formatter):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.time()

    def format(self, record: logging.LogRecord) -> str:
        if record.levelno >= logging.WARNING:
            return f"{record.levelname.capitalize()}: {record.getMessage()}"
        minutes, seconds = divmod(int(record.created - self._started), 60)
        return f"[{minutes}:{seconds:02}] {record.getMessage()}"


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Plain())
    log = logging.getLogger("swaygraph")
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    # The driver's retries end in an error that we explain ourselves.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
