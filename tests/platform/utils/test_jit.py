from swaygraph.utils.jit import kernel


def test_a_kernel_runs_where_numba_can_keep_no_cache():
    """A function with no file has nowhere, just as one in a read-only package and home."""
    scope = {}
    exec("def doubled(number): return 2 * number", scope)
    assert kernel(scope["doubled"])(21) == 42
