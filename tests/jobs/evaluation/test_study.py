import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from swaygraph.errors import InputError
from swaygraph_jobs.evaluation.study import study_activity, study_size, study_visibility
from tests.helpers import Inspectable, table


@pytest.fixture
def workspace(tmp_path):
    return Inspectable(tmp_path / "unused")


def test_the_more_friends_show_the_more_they_give_away(workspace, town, tmp_path):
    found = study_visibility(workspace, folds=4, out=tmp_path / "v.png", data=town.tables)
    accuracy = found.set_index("visible")["accuracy"]
    assert accuracy[0] == 0.5 < accuracy[0.5] < accuracy[1]
    assert imread(tmp_path / "v.png").std() > 0


def test_activity_within_and_between_communities(workspace):
    data = {
        "friends": table("user,friend\na1,a2\na2,b1\nb1,b2\nb2,b3\nc1,c2"),
        "actions": table("user,item\na1,x\na2,x\na1,y\nb1,x\nb2,z\nc1,x\nloner,x"),
        "communities": {"a1": 0, "a2": 0, "b1": 1, "b2": 1, "b3": 1, "c1": 2, "c2": 2},
    }
    found = study_activity(workspace, data=data).set_index("community").sort_index()
    expected = [[3 / 4, 4 / 10, 1 / 6], [2 / 6, 4 / 10, 2 / 4], [1 / 2, 1 / 2, np.nan]]
    np.testing.assert_allclose(found[["within", "with_neighbours", "neighbours"]], expected)


def test_accuracy_by_community_size(workspace, town):
    communities = pd.Series(np.digitize(range(150), [70, 115, 145]), town.users["user"])
    found = study_size(workspace, folds=3, data=town.tables | {"communities": communities})
    assert found["community"].tolist() == [0, 1, 2]
    assert found.attrs["correlation"] == pytest.approx(found["size"].corr(found["accuracy"]))


def test_mistakes_are_named(workspace, town):
    with pytest.raises(InputError, match=r"\.png"):
        study_activity(workspace, out="figure.csv")
    with pytest.raises(InputError, match="lt also reads"):
        study_visibility(workspace, "lt")
    with pytest.raises(InputError, match="three communities"):
        study_size(workspace, folds=1, data=town.tables | {"communities": {}})
    with pytest.raises(InputError, match="No community"):
        study_activity(workspace, data={"actions": town.actions})


def test_each_command_draws_its_figure(graph, town, command, tmp_path):
    graph.load(**town.tables)
    for name, words, printed in [
        ("visibility", ["--model=friend-count", "--folds=1"], "accuracy_low"),
        ("activity", [], "with_neighbours"),
        ("size", ["--model=lt", "--folds=1"], "Pearson"),
    ]:
        assert printed in command("study", name, *words, f"--out={name}.svg").stdout
        assert "</svg>" in (tmp_path / f"{name}.svg").read_text()
