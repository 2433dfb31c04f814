import pytest

from swaygraph.errors import InputError
from swaygraph_loaders.arms import read_arms
from tests.helpers import table


@pytest.mark.parametrize(
    "text",
    [
        "user,held_out\nb,true\n007,false\nb,true",
        "Customer ID;Treated;probability\n007;1;0.3\nb;0;0.9",
        "user\tarm\n007\tTreatment\nb\theld out",
    ],
)
def test_arms_may_be_spelled_in_three_ways(text, tmp_path):
    (tmp_path / "arms.csv").write_text(text)
    arms = read_arms(tmp_path / "arms.csv")
    assert arms.to_dict("list") == {"user": ["007", "b"], "held_out": [False, True]}


def test_labels_are_not_kept():
    arms = read_arms(table("user,treated,cluster,stratum\nb,no,Elm St,x\na,yes,Oak St,x"))
    assert arms[["cluster", "stratum"]].to_numpy().tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user\na", "exactly one of these columns"),
        ("user,held_out,treated\na,1,0", "exactly one of these columns"),
        ("user,held_out\na,1\nb,", "1 of 2 rows has no held_out .first for 'b'"),
        ("user,held_out\na,1\nb,maybe", "not true or false"),
        ("user,arm\na,control\nb,B", "neither treated nor control: 'B'"),
        ("user,held_out\na,1\na,0", "another, different row"),
        ("user,held_out,cluster\na,1,x\nb,0,x", "A cluster goes to one arm whole"),
        ("user,held_out,holdout_probability\na,1,20", "not above 0 and below 1"),
    ],
)
def test_faulty_arms_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_arms(table(text))
