import pytest

from swaygraph.server import memory
from swaygraph.server.memory import GIB, sizes
from swaygraph_jobs import Swaygraph


@pytest.mark.parametrize(
    ("machine", "store", "expected"),
    [
        (2, 0, (512, 768)),
        (6, 0, (819, 1229)),
        (16, 0, (2048, 3072)),
        (16, 6, (2048, 3072)),
        (24, 6, (2048, 3072)),
        (200, 1, (2048, 3072)),
        (200, 5, (6144, 9216)),
        (200, 60, (16384, 24576)),
    ],
)
def test_sizes_follow_the_machine_and_the_store(machine, store, expected):
    assert sizes(machine * GIB, store * GIB) == expected


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    whole = memory.of_machine()
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "limit", tmp_path / "absent"])
    (tmp_path / "limit").write_text("max\n")
    assert memory.of_machine() >= whole
    (tmp_path / "limit").write_text(f"{GIB // 2}\n")
    assert memory.of_machine() == GIB // 2


def test_a_writer_restarts_a_server_that_the_graph_has_outgrown(tmp_path, monkeypatch):
    def page_cache(graph):
        shown = "SHOW SETTINGS 'server.memory.pagecache.size' YIELD value"
        return graph.cypher(shown).at[0, "value"]

    for name in ("SWAYGRAPH_HEAP", "SWAYGRAPH_PAGE_CACHE"):
        monkeypatch.delenv(name)
    monkeypatch.setattr(memory, "sizes", lambda _, store: memory.Sizes(900 if store else 500, 64))
    with Swaygraph(tmp_path) as graph:
        try:
            assert graph.server.start().heap == 500
            assert page_cache(graph) == "64.00MiB"
            assert not Swaygraph(tmp_path, heap="500m").server.is_outgrown()
            with graph.writing():
                assert graph.server.running().heap == 900
            assert not graph.server.is_outgrown()
        finally:
            graph.db_stop()
