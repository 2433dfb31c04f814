import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from swaygraph.times import ALWAYS, NEVER
from swaygraph.utils.arrays import sort_order

ROW = st.tuples(st.integers(-1, 3), st.integers(ALWAYS, NEVER), st.floats(0.0, 1e9))


@given(st.lists(ROW, max_size=30))
def test_sort_order_equals_lexsort(rows):
    rows = rows + rows[::2]
    kinds = (np.int32, np.int64, float)
    keys = [np.array([row[at] for row in rows], kind) for at, kind in enumerate(kinds)]
    for chosen in (keys, keys[::-1], keys[:1]):
        np.testing.assert_array_equal(sort_order(*chosen), np.lexsort(chosen[::-1]))
