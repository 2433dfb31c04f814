"""Progress and warnings on stderr: plain for people, or JSON lines for a log collector."""

import json
import logging
import re
import time
import traceback
from datetime import UTC, datetime
from enum import StrEnum

# Messages put whatever came from users' data in quotes, as do Neo4j's and Python's own.
_QUOTED = r"""(?:(?<!\w)|(?<=\bb))(?P<mark>['"])(?:\\.|(?!(?P=mark))[^\\])*(?P=mark)"""
_COLUMNS = rf"\bcolumns? {_QUOTED}(?:, {_QUOTED.replace('mark', 'next')})*"
_COLUMNS_OR_QUOTED = re.compile(f"(?P<columns>{_COLUMNS})|{_QUOTED.replace('mark', 'other')}")
# A header can hold ids too, but those seldom look like this.
_PLAIN_NAME = re.compile(r"'(?:[^\W\d]|[ #?-]){1,40}'")
_LOGIN = re.compile(r"(?<=://)\S*@")


class LogFormat(StrEnum):
    plain = "plain"
    json = "json"


class _Plain(logging.Formatter):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.time()

    def format(self, record: logging.LogRecord) -> str:
        if record.levelno >= logging.WARNING:
            return f"{record.levelname.capitalize()}: {super().format(record)}"
        minutes, seconds = divmod(int(record.created - self._started), 60)
        return f"[{minutes}:{seconds:02}] {record.getMessage()}"


class _Json(logging.Formatter):
    """These lines leave the machine, so they hold no user's id and no password."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": _LOGIN.sub("", _COLUMNS_OR_QUOTED.sub(_hidden, record.getMessage().strip())),
        }
        if figures := getattr(record, "figures", None):
            line["figures"] = figures
        if record.exc_info and (error := record.exc_info[1]):
            # Where it happened, but not its message, which could quote anything.
            frames = traceback.extract_tb(error.__traceback__)
            line["exception"] = type(error).__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(line, default=str)


def _hidden(found: re.Match[str]) -> str:
    def name(quoted: re.Match[str]) -> str:
        return quoted[0] if _PLAIN_NAME.fullmatch(quoted[0]) else "[hidden]"

    return re.sub(_QUOTED, name, found[0]) if found["columns"] else "[hidden]"


def log_to_stderr(form: LogFormat = LogFormat.plain) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if form == LogFormat.json else _Plain())
    # On the root, so that other libraries' warnings take the same form.
    logging.getLogger().handlers = [handler]
    logging.captureWarnings(True)
    logging.getLogger("swaygraph").setLevel(logging.INFO)
    # The driver's retries end in an error that we explain ourselves.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
