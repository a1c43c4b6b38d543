"""New C-contiguous arrays for kernels: ``empty(shape, kind)`` and ``zeros(shape, kind)``.

`kind` is a NumPy scalar type, or an array whose dtype is wanted. Numba compiles `np.empty` and `np.zeros`
anew for each dtype and number of axes, which slows a first call. These emit their code in place.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils

from .vector_type import intrinsic, lane_type


def _strides(context: Any, builder: Any, item: Any, lengths: list[Any]) -> list[Any]:
    """The size in bytes, then the strides. An impossible shape gets a size that no allocation can meet."""
    steps, wrong = [cgutils.intp_t(context.get_abi_sizeof(item))], cgutils.false_bit
    for length in reversed(lengths):
        step, overflows = cgutils.unpack_tuple(builder, builder.smul_with_overflow(steps[0], length), 2)
        wrong = builder.or_(wrong, builder.or_(overflows, cgutils.is_neg_int(builder, length)))
        steps.insert(0, step)
    return [builder.select(wrong, cgutils.intp_t(types.intp.maxval), steps[0]), *steps[1:]]


def _allocator(cleared: bool) -> Callable[..., Any]:
    def function(_: Any, shape: Any, kind: Any) -> Any:
        several = isinstance(shape, types.BaseTuple)
        result = types.Array(lane_type(kind), len(shape) if several else 1, "C")

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            item, array = context.get_data_type(result.dtype), context.make_array(result)(context, builder)
            lengths = cgutils.unpack_tuple(builder, args[0]) if several else [args[0]]
            size, *strides = _strides(context, builder, item, lengths)
            memory = context.nrt.meminfo_alloc_aligned(builder, size, 32)  # It may raise MemoryError.
            data = builder.bitcast(context.nrt.meminfo_data(builder, memory), item.as_pointer())
            if cleared:
                cgutils.memset(builder, data, size, 0)
            context.populate_array(
                array, data=data, shape=lengths, strides=strides, itemsize=strides[-1], meminfo=memory
            )
            return array._getvalue()

        return result(types.UniTuple(types.intp, result.ndim) if several else types.intp, kind), emit

    return intrinsic(function)


empty, zeros = _allocator(False), _allocator(True)
