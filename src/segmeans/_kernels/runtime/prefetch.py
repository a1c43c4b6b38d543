"""Asking for memory before it is needed."""

from typing import Any

from llvmlite import ir
from numba import types

from .vector_type import I8, I32, call_llvm, intrinsic

_TO_READ, _KEEP_CLOSE, _DATA = 0, 3, 1  # The arguments of LLVM's `prefetch`.


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to fetch ``array.flat[at]`` of a C-contiguous array into the cache. `at` may be out of bounds.

    It pays in a loop that has so much to do that the processor cannot run far enough ahead by itself.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), I8.as_pointer())
        options = map(I32, (_TO_READ, _KEEP_CLOSE, _DATA))
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, *options)

    return types.void(array, types.intp), emit
