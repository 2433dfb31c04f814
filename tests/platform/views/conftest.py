from contextlib import ExitStack

import pytest

from swaygraph.schema.mapping import OUR_NAMES
from tests.attaching import attached
from tests.browsing import page  # noqa: F401
from tests.helpers import execute


@pytest.fixture(params=["loaded", pytest.param("attached", marks=pytest.mark.long)])
def published(request, graph, town):
    """A refreshed town with its true influence on the ties."""
    with ExitStack() as stack:
        if request.param == "attached":
            names = {name: f"our {name}" for name in OUR_NAMES}
            graph = stack.enter_context(attached(graph, town.tables, names=names))
        else:
            graph.load(**town.tables)
        graph.refresh("friend-count", force=True)
        plant = """UNWIND $rows AS row
            MATCH (source:User {id: row[0]})-[tie:INFLUENCES]->(:User {id: row[1]})
            SET tie.probability = row[2], tie.together = row[2] / 2,
                source.brought = 1.0, source.networkValue = row[2]"""
        execute(graph, graph.connection.schema.rewrite(plant), rows=town.truth.to_numpy().tolist())
        yield graph
        graph.clean()  # drops Bloom's indexes
