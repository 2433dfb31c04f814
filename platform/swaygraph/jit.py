"""numba, for the few loops that arrays cannot express."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    # Without the GIL, a long kernel cannot starve the thread that renews the lease.
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
