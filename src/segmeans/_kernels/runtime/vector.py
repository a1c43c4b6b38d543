"""Fixed-width vectors for kernels, as LLVM vector IR that compiles for any processor.

A vector has a lane type and a constant number of lanes. Python's arithmetic, bitwise and comparison
operators work lane by lane; a scalar operand is first cast to the lane type, so nothing widens silently.
Comparisons give masks (vectors of booleans). Augmented assignment is not defined: write ``a = a + b``.

Arrays must be C-contiguous, and are indexed by flat element position.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .vector_type import (
    AVX2,
    AVX512,
    I8,
    I16,
    I32,
    I64,
    NEON,
    REGISTER_BITS,
    VectorOf,
    address_of,
    arithmetic,
    by_pieces,
    call_llvm,
    common_type,
    comparison,
    concatenate,
    constant,
    convert,
    intrinsic,
    lane_type,
    lanewise,
    operands,
    shuffle,
)

Vector = Any  # What annotations call a vector.


def _suffix(vector: Any) -> str:
    return f"v{vector.count}{vector.element.intrinsic_name}"


# Memory


@intrinsic
def load(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """``array.flat[at : at + lanes]``, at any alignment."""
    if array.layout != "C":
        return None
    result = VectorOf(array.dtype, constant(lanes))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(result)
        return builder.load(address_of(context, builder, signature, args, vector), align=1, typ=vector)

    return result(array, at, lanes), emit


@intrinsic
def store(_: Any, array: Any, at: Any, values: Any) -> Any:
    """``array.flat[at : at + lanes] = values``, cast to the array's type."""
    if array.layout != "C" or not array.mutable:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value = convert(context, builder, args[2], values, VectorOf(array.dtype, values.lanes))
        builder.store(value, address_of(context, builder, signature, args, value.type), align=1)

    return types.void(array, at, values), emit


def _compress(builder: Any, values: Any, mask: Any) -> Any:
    """One register with the lanes where `mask` holds moved to its front."""
    lanes = values.type.count
    if lanes == 1:
        return values
    if AVX512:
        name = f"llvm.experimental.vector.compress.{_suffix(values.type)}"
        return call_llvm(builder, name, values.type, values, mask, values.type(None))
    # Look up the order for this mask, then shuffle: AVX2 moves eight words, and NEON sixteen bytes.
    name, parts = (
        ("llvm.x86.avx2.permd", ir.VectorType(I32, 8))
        if AVX2
        else ("llvm.aarch64.neon.tbl1.v16i8", ir.VectorType(I8, 16))
    )
    each, order = parts.count // lanes, ir.VectorType(I8, parts.count)
    orders = b"".join(
        bytes(part for part in range(parts.count) if flags >> part // each & 1).ljust(parts.count, b"\0")
        for flags in range(1 << lanes)
    )
    table = builder.module.globals.get(f"orders.{lanes}") or cgutils.global_constant(
        builder.module, f"orders.{lanes}", cgutils.make_bytearray(orders)
    )
    flags = builder.zext(builder.bitcast(mask, ir.IntType(lanes)), I64)
    picks = builder.load(builder.gep(builder.bitcast(table, order.as_pointer()), [flags]), align=1, typ=order)
    moved = call_llvm(builder, name, parts, builder.bitcast(values, parts), builder.zext(picks, parts))
    return builder.bitcast(moved, values.type)


@intrinsic
def store_chosen(_: Any, array: Any, at: Any, values: Any, mask: Any) -> Any:
    """Store the lanes where `mask` holds side by side. The rest of a whole vector may be overwritten too."""
    if array.layout != "C" or array.dtype != values.lane:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value, chosen = args[2:]
        place = address_of(context, builder, signature, args, value.type)
        place = builder.bitcast(place, value.type.element.as_pointer())
        # With nothing to shuffle with, write lane by lane and advance past the chosen, which needs no branch.
        width = REGISTER_BITS // values.lane.bitwidth
        if AVX512 and values.lane.bitwidth >= 32:
            width = min(width, values.lanes)
        elif values.lane.bitwidth < 32 or values.lanes < width or not (AVX2 or NEON):
            width = 1
        for first in range(0, values.lanes, width):
            some, flags = (shuffle(builder, whole, range(first, first + width)) for whole in (value, chosen))
            some = _compress(builder, some, flags)
            builder.store(some, builder.bitcast(place, some.type.as_pointer()), align=1)
            stored = builder.ctpop(builder.zext(builder.bitcast(flags, ir.IntType(width)), I64))
            place = builder.gep(place, [stored])

    return types.void(array, at, values, mask), emit


# Making and converting


@intrinsic
def cast(_: Any, values: Any, kind: Any) -> Any:
    """Convert as C does to `kind`: a NumPy scalar type or an array. Floats must fit an integer target."""
    result = VectorOf(lane_type(kind), values.lanes)
    return result(values, kind), lambda c, b, _, args: convert(c, b, args[0], values, result)


@intrinsic
def view(_: Any, values: Any, kind: Any) -> Any:
    """The same bits as lanes of `kind`."""
    lane = lane_type(kind)
    result = VectorOf(lane, values.lanes * values.lane.bitwidth // lane.bitwidth)
    return result(values, kind), lambda c, b, _, args: b.bitcast(args[0], c.get_value_type(result))


@intrinsic
def as_integers(_: Any, values: Any) -> Any:
    """The same bits as signed integers of the same width. Floats that are not negative keep their order."""
    result = VectorOf(types.Integer.from_bitwidth(values.lane.bitwidth), values.lanes)
    return result(values), lambda c, b, _, args: b.bitcast(args[0], c.get_value_type(result))


@intrinsic
def splat(_: Any, scalar: Any, kind: Any, lanes: Any) -> Any:
    """`scalar`, cast to `kind`, in every lane."""
    result = VectorOf(lane_type(kind), constant(lanes))
    return result(scalar, kind, lanes), lambda c, b, _, args: operands(c, b, result, [scalar], args[:1])[0]


@intrinsic
def lanes_for(_: Any, kind: Any, registers: Any) -> Any:
    """A constant: how many lanes of `kind` fill this constant number of registers, up to 32.

    AVX2 has sixteen registers. A loop whose vectors need more is much slower than one with fewer lanes.
    """
    lanes = min(constant(registers) * REGISTER_BITS // lane_type(kind).bitwidth, 32)
    return types.literal(lanes)(kind, registers), lambda *_: I64(lanes)


@intrinsic
def iota(_: Any, lanes: Any) -> Any:
    """0, 1, 2, ... as int32."""
    count = constant(lanes)
    return VectorOf(types.int32, count)(lanes), lambda *_: ir.VectorType(I32, count)(list(range(count)))


@intrinsic
def every(_: Any, values: Any, start: Any, step: Any) -> Any:
    """``values[start::step]`` for constant `start` and `step`: one channel of interleaved pixels."""
    picks = range(constant(start), values.lanes, constant(step))
    result = VectorOf(values.lane, len(picks))
    return result(values, start, step), lambda _, builder, __, args: shuffle(builder, args[0], picks)


@intrinsic
def halves(_: Any, values: Any) -> Any:
    """The first half of the lanes, and the second."""
    lanes = values.lanes // 2
    result = types.UniTuple(VectorOf(values.lane, lanes), 2)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [shuffle(builder, args[0], range(first, first + lanes)) for first in (0, lanes)]
        return context.make_tuple(builder, result, parts)

    return result(values), emit


@intrinsic
def join(_: Any, a: Any, b: Any) -> Any:
    """The lanes of `a`, then those of `b`, which has the same type."""
    result = VectorOf(a.lane, 2 * a.lanes)
    return result(a, a), lambda _, builder, __, args: concatenate(builder, args)


@intrinsic
def interleave(_: Any, a: Any, b: Any) -> Any:
    """a[0], b[0], a[1], b[1] and so on. Both have the same type."""
    picks = [lane + side for lane in range(a.lanes) for side in (0, a.lanes)]
    result = VectorOf(a.lane, 2 * a.lanes)
    return result(a, a), lambda _, builder, __, args: shuffle(builder, args[0], picks, args[1])


# Lane by lane


@intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """`a` where the mask holds, else `b`. One of the two may be a scalar."""
    result = common_type(a, b)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], *operands(context, builder, result, (a, b), args[1:]))

    return result(mask, a, b), emit


def _choice(sign: str, name: str) -> Callable[..., Any]:
    def emit(builder: Any, lane: Any, a: Any, b: Any) -> Any:
        width = REGISTER_BITS // lane.bitwidth
        if REGISTER_BITS == 256 and isinstance(lane, types.Float) and a.type.count % width == 0:
            # Named outright, because against a constant LLVM would take two instructions.
            instruction = f"llvm.x86.avx.{name}.{'ps' if width == 8 else 'pd'}.256"
            return by_pieces(builder, instruction, width, ir.VectorType(a.type.element, width), a, b)
        return builder.select(comparison(sign)(builder, lane, a, b), a, b)

    return emit


_lesser, _greater = _choice("<", "min"), _choice(">", "max")


minimum, maximum = lanewise(_lesser), lanewise(_greater)  # Each gives the second where either is NaN.


@lanewise
def fma(builder: Any, lane: Any, a: Any, b: Any, c: Any) -> Any:
    """``a * b + c``, in one instruction where the processor has it."""
    return call_llvm(builder, f"llvm.fmuladd.{_suffix(a.type)}", a.type, a, b, c)


def _unary(name: str) -> Any:
    return lanewise(lambda builder, lane, a: call_llvm(builder, f"llvm.{name}.{_suffix(a.type)}", a.type, a))


sqrt, absolute, floor = _unary("sqrt"), _unary("fabs"), _unary("floor")


@lanewise
def dot_pairs(builder: Any, lane: Any, a: Any, b: Any) -> Any:
    """Read each int32 as two int16, and give ``a.low * b.low + a.high * b.high``."""
    count = 2 * a.type.count
    shorts = [builder.bitcast(each, ir.VectorType(I16, count)) for each in (a, b)]
    if AVX512 and count >= 32:
        return by_pieces(builder, "llvm.x86.avx512.pmaddw.d.512", 32, ir.VectorType(I32, 16), *shorts)
    if AVX2 and count >= 16:
        return by_pieces(builder, "llvm.x86.avx2.pmadd.wd", 16, ir.VectorType(I32, 8), *shorts)
    products = []
    for first in (0, 1):
        x, y = (shuffle(builder, each, range(first, count, 2)) for each in shorts)
        if NEON and count >= 8:
            name = "llvm.aarch64.neon.smull.v4i32"
            products.append(by_pieces(builder, name, 4, ir.VectorType(I32, 4), x, y))
        else:
            products.append(builder.mul(builder.sext(x, a.type), builder.sext(y, a.type)))
    return builder.add(*products)


@intrinsic
def has_byte_lookup(_: Any) -> Any:
    """Whether `lookup_bytes` is an instruction on the target. A constant, so the other branch is dropped."""
    return types.boolean(), lambda *_: ir.IntType(1)(AVX2 or NEON)


@intrinsic
def lookup_bytes(_: Any, table: Any, index: Any) -> Any:
    """``table[index & 15]`` from 16 bytes, or 0 where the index is 128 or more. At least 32 lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        tables = shuffle(builder, args[0], [lane % 16 for lane in range(index.lanes)])
        wanted = builder.and_(args[1], tables.type([0x8F - 256] * index.lanes))
        for present, name, width, picks in (
            (AVX512, "llvm.x86.avx512.pshuf.b.512", 64, args[1]),
            (AVX2, "llvm.x86.avx2.pshuf.b", 32, args[1]),
            (NEON, "llvm.aarch64.neon.tbl1.v16i8", 16, wanted),  # It gives 0 for any index past 15.
        ):
            if present and index.lanes >= width:
                return by_pieces(builder, name, width, ir.VectorType(I8, width), tables, picks)
        found = tables.type(None)
        for entry in range(16):
            here = builder.icmp_unsigned("==", wanted, tables.type([entry] * index.lanes))
            found = builder.select(here, shuffle(builder, args[0], [entry] * index.lanes), found)
        return found

    return index(table, index), emit


# Across lanes


def _reduction(combine: Callable[..., Any]) -> Any:
    def function(_: Any, values: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value = args[0]
            while (half := value.type.count // 2) > 0:
                parts = (shuffle(builder, value, range(at, at + half)) for at in (0, half))
                value = combine(builder, values.lane, *parts)
            return builder.extract_element(value, I32(0))

        return values.lane(values), emit

    return intrinsic(function)


# Each folds halves together, in the lane type. The number of lanes must be a power of two.
total = _reduction(arithmetic("fadd", "add", "add"))
least, greatest = _reduction(_lesser), _reduction(_greater)


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A mask of up to 64 lanes as an int64, lane 0 in the lowest bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = builder.bitcast(args[0], ir.IntType(mask.lanes))
        return word if mask.lanes == 64 else builder.zext(word, I64)

    return types.int64(mask), emit


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    """How many bits of an int64 are set."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of an int64."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))
