"""The type of a vector, its operators, and the parts that intrinsics on vectors are built from.

An intrinsic is given the Numba types of its arguments. It returns its signature and a function that emits its
LLVM instructions, or None if it does not take those types.
"""

import functools
import inspect
import operator
import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import TypingError, extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from .compile import target_has

I8, I16, I32, I64 = map(ir.IntType, (8, 16, 32, 64))
intrinsic: Callable[[Any], Any] = extending.intrinsic(prefer_literal=True)

# What the target processor has. Every 64-bit ARM has NEON, though not every system lists it.
AVX512, AVX2 = target_has("avx512bw"), target_has("avx2")
NEON = platform.machine().lower() in ("aarch64", "arm64")
REGISTER_BITS = 512 if AVX512 else 256 if AVX2 else 128


class VectorOf(types.Type):
    def __init__(self, lane: Any, lanes: int) -> None:
        self.lane, self.lanes = lane, lanes
        super().__init__(f"Vector({lane}, {lanes})")


@register_model(VectorOf)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorOf) -> None:
        lane = manager.lookup(vector.lane).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def constant(kind: Any) -> int:
    """The value of an argument that must be known when compiling."""
    if not isinstance(kind, types.IntegerLiteral):
        raise TypingError(f"{kind} is not a constant")
    return kind.literal_value


def call_llvm(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def shuffle(builder: Any, a: Any, picks: Any, b: Any = None) -> Any:
    picks = list(picks)
    return builder.shuffle_vector(a, a if b is None else b, ir.VectorType(I32, len(picks))(picks))


def concatenate(builder: Any, parts: Any) -> Any:
    """One vector from several of one type."""
    lanes = len(parts) * parts[0].type.count
    while len(parts) > 1:
        pairs = zip(parts[::2], [*parts[1::2], parts[-1]], strict=False)  # An odd one is paired with itself.
        parts = [shuffle(builder, a, range(2 * a.type.count), b) for a, b in pairs]
    return shuffle(builder, parts[0], range(lanes))


def _broadcast(builder: Any, scalar: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, I32(0))
    return shuffle(builder, one, [0] * lanes)


def operands(context: Any, builder: Any, vector: VectorOf, kinds: Any, values: Any) -> list[Any]:
    """The values as vectors, with scalars cast and broadcast."""
    return [
        value
        if isinstance(kind, VectorOf)
        else _broadcast(builder, context.cast(builder, value, kind, vector.lane), vector.lanes)
        for kind, value in zip(kinds, values, strict=True)
    ]


def common_type(*kinds: Any) -> Any:
    """The one vector type among the operands, or None."""
    vectors = {kind for kind in kinds if isinstance(kind, VectorOf)}
    return vectors.pop() if len(vectors) == 1 else None


def _pick(lane: Any, real: Any, signed: Any, unsigned: Any) -> Any:
    if isinstance(lane, types.Float):
        return real
    return signed if getattr(lane, "signed", False) else unsigned


def by_pieces(builder: Any, name: str, width: int, piece: Any, *args: Any) -> Any:
    """Apply a target instruction that takes `width` lanes to a wider vector."""
    parts = [
        call_llvm(builder, name, piece, *(shuffle(builder, arg, range(at, at + width)) for arg in args))
        for at in range(0, args[0].type.count, width)
    ]
    return concatenate(builder, parts)


def address_of(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    """Where `vector` lies in the array args[0] at the position args[1]."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    at = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, at, array.nitems)
        cgutils.do_boundscheck(context, builder, builder.add(at, I64(vector.count - 1)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), vector.as_pointer())


def lane_type(kind: Any) -> Any:
    """The lane type that a NumPy scalar type, a dtype or an array stands for."""
    return kind.instance_type if isinstance(kind, types.NumberClass) else kind.dtype


def convert(context: Any, builder: Any, value: Any, source: VectorOf, target: VectorOf) -> Any:
    if source == target:
        return value
    old, new = source.lane, target.lane
    widens = getattr(old, "bitwidth", 1) < new.bitwidth
    if isinstance(old, types.Float):
        name = _pick(new, "fpext" if widens else "fptrunc", "fptosi", "fptoui")
    elif isinstance(new, types.Float):
        name = _pick(old, None, "sitofp", "uitofp")
    elif widens:
        name = _pick(old, None, "sext", "zext")
    else:
        name = "trunc" if old.bitwidth > new.bitwidth else "bitcast"
    return getattr(builder, name)(value, context.get_value_type(target))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Adapt ``emit(builder, lane, *vectors)`` to what Numba calls, turning scalar operands into vectors."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = common_type(*signature.args)
        return emit(builder, vector.lane, *operands(context, builder, vector, signature.args, args))

    return lower


def lanewise(emit: Callable[..., Any]) -> Any:
    """An intrinsic of vectors of one type, or scalars for some, from ``emit(builder, lane, *vectors)``."""

    @functools.wraps(emit)
    def function(_: Any, *kinds: Any) -> Any:
        result = common_type(*kinds)
        return result(*kinds), _lowering(emit)

    # Numba reads the number of arguments from the signature, and skips the first.
    parameters = list(inspect.signature(emit).parameters.values())[1:]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return intrinsic(function)


# Operators


def _define(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    @type_callable(function)
    def _type(_: Any) -> Any:
        def typer(a: Any, b: Any) -> Any:
            vector = common_type(a, b)
            return VectorOf(types.boolean, vector.lanes) if vector and compares else vector

        return typer

    for pair in ((VectorOf, VectorOf), (VectorOf, types.Number), (types.Number, VectorOf)):
        lower_builtin(function, *pair)(_lowering(emit))


def arithmetic(*names: str | None) -> Callable[..., Any]:
    return lambda builder, lane, a, b: getattr(builder, _pick(lane, *names))(a, b)


def comparison(sign: str) -> Callable[..., Any]:
    names = ("fcmp_unordered" if sign == "!=" else "fcmp_ordered", "icmp_signed", "icmp_unsigned")
    return lambda builder, lane, a, b: getattr(builder, _pick(lane, *names))(sign, a, b)


for _function, _names in {
    operator.add: ("fadd", "add", "add"),
    operator.sub: ("fsub", "sub", "sub"),
    operator.mul: ("fmul", "mul", "mul"),
    operator.truediv: ("fdiv", None, None),
    operator.floordiv: (None, None, "udiv"),
    operator.and_: (None, "and_", "and_"),
    operator.or_: (None, "or_", "or_"),
    operator.xor: (None, "xor", "xor"),
    operator.lshift: (None, "shl", "shl"),
    operator.rshift: (None, "ashr", "lshr"),
}.items():
    _define(_function, arithmetic(*_names))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), comparison(_sign), compares=True)
