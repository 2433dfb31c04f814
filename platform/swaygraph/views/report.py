"""The report as one HTML file, with its data, styles and scripts inside."""

import base64
import hashlib
import json
from pathlib import Path
from string import Template
from typing import Any

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ["vendor/d3.min.js", "tables.js", "parts.js", "drift.js"]
_RUN_SCRIPTS = ["data.js", "graphs.js", "explorer.js", "overview.js"]


def render(data: dict[str, Any]) -> str:
    script = "\n".join(map(_read, _SCRIPTS + _RUN_SCRIPTS if "run" in data else _SCRIPTS))
    # With no "<" in it, nobody's name can end the element that holds the data.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return Template(_read("report.html")).substitute(
        style=_read("report.css"),
        licences=_read("vendor/LICENSES.txt"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=text,
    )


def _read(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")
