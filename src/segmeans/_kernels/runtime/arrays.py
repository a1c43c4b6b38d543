"""Making, filling and flattening C-contiguous arrays in kernels.

Numba compiles NumPy's own functions anew for each dtype and number of axes, which slows a first call. These
emit their few instructions in place.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed

from .vector_type import intrinsic, lane_type


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: Any, strides: Any, memory: Any) -> Any:
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=memory
    )
    return array._getvalue()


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
            item = context.get_data_type(result.dtype)
            lengths = cgutils.unpack_tuple(builder, args[0]) if several else [args[0]]
            size, *strides = _strides(context, builder, item, lengths)
            memory = context.nrt.meminfo_alloc_aligned(builder, size, 32)  # It may raise MemoryError.
            data = builder.bitcast(context.nrt.meminfo_data(builder, memory), item.as_pointer())
            if cleared:
                cgutils.memset(builder, data, size, 0)
            return _array(context, builder, result, data, lengths, strides, memory)

        return result(types.UniTuple(types.intp, result.ndim) if several else types.intp, kind), emit

    return intrinsic(function)


# Each takes a shape, then a NumPy scalar type or an array whose dtype is wanted.
empty, zeros = _allocator(False), _allocator(True)


@intrinsic
def fill(_: Any, array: Any, value: Any) -> Any:
    """``array.fill(value)``, for numbers in a C-contiguous array."""
    if array.layout != "C" or not array.mutable:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = context.make_array(array)(context, builder, args[0])
        item = context.cast(builder, args[1], value, array.dtype)
        with cgutils.for_range(builder, target.nitems) as loop:
            builder.store(item, builder.gep(target.data, [loop.index]))

    return types.void(array, value), emit


@intrinsic
def flattened(_: Any, array: Any) -> Any:
    """``array.reshape(-1)``, for a C-contiguous array."""
    if array.layout != "C":
        return None
    result = array.copy(ndim=1)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(array)(context, builder, args[0])
        view = _array(context, builder, result, whole.data, [whole.nitems], [whole.itemsize], whole.meminfo)
        return impl_ret_borrowed(context, builder, result, view)

    return result(array), emit
