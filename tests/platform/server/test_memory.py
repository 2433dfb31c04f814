import pytest

from swaygraph.server import memory
from swaygraph.server.memory import GIB, sizes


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
