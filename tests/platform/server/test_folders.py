import stat

import pytest

from swaygraph.errors import InputError
from swaygraph.server.folders import make_home
from swaygraph_jobs import Swaygraph


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home").chmod(0o755)
    return tmp_path / "home"


@pytest.mark.parametrize("holding", [[], ["graphs", "inbox"]])
def test_a_home_made_beforehand_becomes_private_once(home, holding):
    for name in holding:
        (home / name).mkdir()
    make_home(home)
    assert (mode(home), (home / ".gitignore").read_text()) == (0o700, "*\n")
    home.chmod(0o750)
    make_home(home)
    assert mode(home) == 0o750


@pytest.mark.parametrize("use", ["working", "project", "shared"])
def test_a_folder_with_other_uses_stays_as_it_is(home, use, monkeypatch):
    if use == "working":
        monkeypatch.chdir(home)
    elif use == "project":
        (home / ".gitignore").write_text("build\n")
    else:
        home.chmod(0o1777)
    before = mode(home), {path: path.read_text() for path in home.iterdir()}
    make_home(home)
    assert (mode(home), {p: p.read_text() for p in home.iterdir() if p.is_file()}) == before
    assert (mode(home / "graphs"), (home / "graphs/.gitignore").read_text()) == (0o700, "*\n")


def test_somebody_elses_neo4j_folder_is_left_alone(home):
    (home / "neo4j/conf").mkdir(parents=True)
    (home / "neo4j").chmod(0o755)
    with pytest.raises(InputError, match="not swaygraph's own"):
        Swaygraph(home).db_start()
    assert [path.name for path in home.rglob("*")] == ["neo4j", "conf"]
