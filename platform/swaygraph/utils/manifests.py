"""JSON files that describe what is saved beside them, and carry its format version."""

import json
from pathlib import Path
from typing import Any

from swaygraph.errors import InputError


def write_manifest(path: Path, version: int, fields: dict[str, Any]) -> None:
    path.write_text(json.dumps({"format": version, **fields}, indent=2))


def read_manifest(path: Path, newest: int) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(path.read_text())
    require_known_format(str(path), fields.pop("format"), newest)
    return fields


def require_known_format(what: str, version: int, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{what} has format {version}, and this swaygraph knows formats up to {newest}. "
            "Upgrade swaygraph."
        )
