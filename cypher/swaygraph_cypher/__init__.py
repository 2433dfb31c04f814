"""Every query that swaygraph runs, as a .cypher file written with the default graph names."""

from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent


@cache
def text(name: str) -> str:
    """The query in `<name>.cypher`, where a name looks like "queries/influencers"."""
    return (_ROOT / f"{name}.cypher").read_text(encoding="utf-8")


def names(folder: str) -> list[str]:
    return sorted(path.stem for path in (_ROOT / folder).glob("*.cypher"))
