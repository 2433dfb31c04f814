"""The report as one HTML file, with its data, styles and scripts inside."""

import base64
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ["vendor/d3.min.js", "tables.js", "parts.js", "drift.js"]
_RUN_SCRIPTS = [
    f"{name}.js"
    for name in (
        "data",
        "graphs",
        "fans",
        "people",
        "items",
        "measures",
        "summary",
        "search",
        "routes",
    )
]
_MOST_BYTES = 10_000_000
_PEOPLE = (10_000, 7_000, 5_000, 3_000, 1_000)


def render_within_limit(data_for: Callable[[int], dict[str, Any]]) -> str:
    """With pages for as many people as fit, which depends on their ties and the length of names."""
    for people in _PEOPLE:
        if len((page := render(data_for(people))).encode()) < _MOST_BYTES:
            break
    return page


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
