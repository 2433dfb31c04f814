import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
STORE = ROOT / "platform/swaygraph/store"
CYPHER = ROOT / "cypher/swaygraph_cypher"
QUERIES = {str(path.relative_to(CYPHER).with_suffix("")) for path in CYPHER.rglob("*.cypher")}
RUNNERS = {"row", "rows", "result", "run", "delete_all", "read", "write", "session", "driver"}


def breaches(text):
    """The lines that name a Cypher file, or that run a query on a connection or a lease."""
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Constant(str(name)) if name in QUERIES:
                yield node.lineno
            case ast.alias("swaygraph_cypher" | "QueryTemplate" | "Transaction"):
                yield node.lineno
            case ast.Attribute(owner, name) if name in RUNNERS:
                if ast.unparse(owner).endswith(("connection", "lease")):
                    yield node.lineno


def test_only_the_store_runs_cypher():
    sources = [
        path for top in ("platform", "loaders", "jobs") for path in ROOT.glob(f"{top}/**/*.py")
    ]
    outside = [path for path in sources if STORE not in path.parents]
    assert len(outside) > 100
    assert [(path, line) for path in outside for line in breaches(path.read_text())] == []


@pytest.mark.parametrize(
    "line", ['ask("graph/last_load")', "workspace.connection.row(name)", "import swaygraph_cypher"]
)
def test_a_breach_is_noticed(line):
    assert list(breaches(line)) == [1]
