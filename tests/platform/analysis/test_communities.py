import pandas as pd

from swaygraph.analysis.communities import keep_ids


def test_the_larger_half_of_a_split_keeps_the_id_and_no_id_is_reused():
    published = pd.Series({"a": 4, "b": 4, "c": 4, "d": 9, "gone": 2})
    found = pd.Series({"a": 0, "b": 1, "c": 1, "d": 2, "new": 2})
    assert keep_ids(found, published, 10).to_dict() == {"a": 10, "b": 4, "c": 4, "d": 9, "new": 9}


def test_first_ids_go_by_size():
    found = pd.Series({"a": 0, "b": 1, "c": 1})
    assert keep_ids(found, pd.Series(dtype=int), 0).to_dict() == {"a": 1, "b": 0, "c": 0}
