"""numba, for the few loops that arrays cannot express."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    # Without the GIL, a long kernel cannot starve the thread that renews the lease.
    compiled = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, compiled(cache=True))
    except RuntimeError:  # numba found no folder in which it may write
        return cast(Function, compiled())


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be added up in any order, and so eight or more at a time."""
    return kernel(function, fastmath={"reassoc", "contract"})


def _prefetch(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        stride = builder.extract_value(view.strides, 0)
        offset = builder.mul(context.cast(builder, arguments[1], row, numba.intp), stride)
        address = cgutils.pointer_add(builder, view.data, offset, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, row), emit


# prefetch(array, row), in a kernel, starts to load a row that will be needed soon, and cannot fail.
# On a large graph, following ties is mostly waiting for memory.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
