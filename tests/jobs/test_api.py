import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import swaygraph_jobs
from swaygraph import Swaygraph
from swaygraph.errors import InputError
from swaygraph.schema.layout import InGraph, InHome
from tests.helpers import unlisted

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_it_shows_what_the_manual_gives_and_nothing_else():
    shown = {name for name in dir(Swaygraph()) if not name.startswith("_")}
    assert shown == set(re.findall(r"\bgraph\.(\w+)\(", PAGE.read_text()))
    assert swaygraph_jobs.Swaygraph is Swaygraph


def test_importing_the_packages_and_the_settings_loads_no_pandas():
    program = "import sys, swaygraph.settings, swaygraph_jobs; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_repr_says_where_and_holds_no_password(tmp_path):
    assert repr(Swaygraph(tmp_path)) == f"<Swaygraph in {tmp_path}, on its private server>"
    outside = Swaygraph(tmp_path, neo4j_uri="bolt://me:secret@localhost:1", neo4j_password="secret")
    assert repr(outside) == f"<Swaygraph in {tmp_path}, on bolt://localhost:1 (default database)>"


def test_predict_takes_a_list_of_pairs(graph, town):
    graph.load(**town.tables)
    graph.refresh("popularity")
    pairs = [("wen-gill", "mill-cafe"), (7, "river-gallery"), ["wen-gill", "mill-cafe"]]
    table = pd.DataFrame(pairs, columns=["user", "item"]).astype("str")
    pd.testing.assert_frame_equal(graph.predict(pairs), graph.predict(table))
    for wrong in [("a", "b", "c"), "ab"]:
        with pytest.raises(InputError, match="not a pair"):
            graph.predict([*pairs, wrong])


def test_a_file_of_an_unlisted_kind_is_noticed(tmp_path):
    """The `graph` and `own_server` fixtures make this check after every test."""
    folder = tmp_path / InHome.GRAPHS / "id"
    run = folder / InGraph.RUNS / "1"
    run.mkdir(parents=True)
    strays = [place / "people.csv" for place in (tmp_path, folder, run)]
    for path in [*strays, folder / InGraph.ERASURE_KEY]:
        path.touch()
    assert unlisted(tmp_path) == strays
