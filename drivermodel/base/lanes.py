"""``Lanes``: a few float64 values that kernels load, combine and store as one.

numba vectorises simple loops by itself, but it does not keep a block of sums in registers, and
its ``tanh`` is a scalar call. With this type both are ordinary Python arithmetic. LLVM maps it
to whatever the processor has: AVX-512, AVX2 or NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from drivermodel.base.arrays import Floats

# A LanesType inside kernels; Python itself never holds one.
Lanes = Any

try:
    _FEATURES = config.CPU_FEATURES or binding.get_host_cpu_features().flatten()
except RuntimeError:  # LLVM cannot ask this processor
    _FEATURES = ""
#: The values in one register.
NARROW = 8 if "+avx512f" in _FEATURES else 4 if "+avx" in _FEATURES else 2
#: Two registers' worth, so that one's arithmetic hides the other's latency.
WIDE = 2 * NARROW
#: For long chains of arithmetic, which have more latency to hide.
LONG = min(2 * WIDE, 16)

_INDEX = ir.IntType(32)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes({count})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, _vector(lanes.count))


def _vector(count: int, element: Any = None) -> Any:
    return ir.VectorType(element or ir.DoubleType(), count)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _vector(len(order), _INDEX)(order))


def _spread(builder: Any, value: Any, count: int) -> Any:
    """A number in every lane; lanes as they are."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(_vector(1)(ir.Undefined), value, _INDEX(0))
    return _shuffle(builder, first, [0] * count)


def _address(context: Any, builder: Any, signature: Any, args: Any, count: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    offset = builder.add(builder.mul(args[1], builder.extract_value(array.shape, 1)), args[2])
    element = builder.gep(array.data, [offset], inbounds=True)
    return builder.bitcast(element, _vector(count).as_pointer())


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]


@_intrinsic
def _matrix_in(_: Any, array: Any, start: Any, rows: Any, columns: Any) -> Any:
    """An array's memory from the flat index ``start`` on, as a matrix. Unchecked, and so free."""
    matrix = types.Array(types.float64, 2, "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        view, size = context.make_array(matrix)(context, builder), source.itemsize
        context.populate_array(
            view,
            data=builder.gep(source.data, [args[1]], inbounds=True),
            shape=args[2:],
            strides=[builder.mul(args[3], size), size],
            itemsize=size,
            meminfo=None,
        )
        return view._getvalue()

    return matrix(array, types.intp, types.intp, types.intp), emit


matrix_in: Callable[[Floats, int, int, int], Floats] = _matrix_in


@_intrinsic
def load(_: Any, array: Any, row: Any, column: Any, count: Any) -> Any:
    """``array[row, column : column + count]`` of a C-ordered array, unchecked."""
    lanes = LanesType(count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, lanes.count)
        return builder.load(address, align=8, typ=_vector(lanes.count))

    return lanes(array, types.intp, types.intp, count), emit


@_intrinsic
def load_columns(_: Any, array: Any, row: Any, column: Any, count: Any) -> Any:
    """``array[row : row + count, column]`` and the column after it, as two lanes. Unchecked."""
    lanes = LanesType(count.literal_value)
    both = types.UniTuple(lanes, 2)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def rows(first: int, length: int) -> Any:
            if length == 1:
                place = args[0], builder.add(args[1], args[1].type(first)), args[2]
                address = _address(context, builder, signature, place, 2)
                return builder.load(address, align=8, typ=_vector(2))
            halves = rows(first, length // 2), rows(first + length // 2, length // 2)
            return builder.shuffle_vector(
                *halves, _vector(2 * length, _INDEX)([*range(2 * length)])
            )

        pairs = rows(0, lanes.count)
        columns = [_shuffle(builder, pairs, [*range(k, 2 * lanes.count, 2)]) for k in (0, 1)]
        return context.make_tuple(builder, both, columns)

    return both(array, types.intp, types.intp, count), emit


@_intrinsic
def store(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """The reverse of ``load``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args, lanes.count), align=8)

    return types.void(array, types.intp, types.intp, lanes), emit


def _each_lane(builder: Any, first: Any, end: Any, count: int, emit: Callable[[int], None]) -> None:
    """Emit code for each lane ``k`` with ``first + k < end``, with one test if that is all."""
    left = builder.sub(end, first)
    with builder.if_else(builder.icmp_signed(">=", left, left.type(count)), True) as (every, some):
        with every:
            for k in range(count):
                emit(k)
        with some:
            for k in range(count - 1):
                with builder.if_then(builder.icmp_signed(">", left, left.type(k))):
                    emit(k)


@_intrinsic
def load_rest(_: Any, vector: Any, start: Any, count: Any) -> Any:
    """``vector[start : start + count]``, filled up with 0 past the vector's end."""
    lanes = LanesType(count.literal_value)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        source = context.make_array(vector)(context, builder, args[0])
        result = cgutils.alloca_once_value(builder, _vector(lanes.count)(None))

        def fetch(k: int) -> None:
            value = builder.load(builder.gep(source.data, [builder.add(args[1], args[1].type(k))]))
            builder.store(builder.insert_element(builder.load(result), value, _INDEX(k)), result)

        _each_lane(builder, args[1], source.nitems, lanes.count, fetch)
        return builder.load(result)

    return lanes(vector, types.intp, count), emit


@_intrinsic
def store_down(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write the lanes down a column from ``row`` on, as far as the array goes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def put(k: int) -> None:
            place = args[0], builder.add(args[1], args[1].type(k)), args[2]
            address = _address(context, builder, signature, place, 1)
            builder.store(_shuffle(builder, args[3], [k]), address, align=8)

        rows = builder.extract_value(context.make_array(array)(context, builder, args[0]).shape, 0)
        _each_lane(builder, args[1], rows, lanes.count, put)

    return types.void(array, types.intp, types.intp, lanes), emit


@_intrinsic
def zeros(_: Any, count: Any) -> Any:
    """That many lanes of 0."""
    lanes = LanesType(count.literal_value)
    return lanes(count), lambda *_: _vector(lanes.count)(None)


@_intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, taken pairwise."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.extract_element(_halved(builder, args[0], 1), _INDEX(0))

    return types.float64(lanes), emit


@_intrinsic
def totals(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The ``total`` of each of four lanes. Together they need far fewer shuffles."""
    four = types.UniTuple(types.float64, 4)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        def fold(x: Any, y: Any, run: int) -> Any:
            """Add neighbouring runs of lanes, and take those of x and y in turn."""
            n = x.type.count
            starts = [k + side for k in range(0, n, 2 * run) for side in (0, n)]
            picks = ([s + shift + k for s in starts for k in range(run)] for shift in (0, run))
            return builder.fadd(
                *(builder.shuffle_vector(x, y, _vector(n, _INDEX)(p)) for p in picks)
            )

        ab, cd = fold(args[0], args[1], 1), fold(args[2], args[3], 1)
        parts = [ab, cd] if a.count == 2 else [_halved(builder, fold(ab, cd, 2), 4)]
        sums = [builder.extract_element(p, _INDEX(k)) for p in parts for k in range(p.type.count)]
        return context.make_tuple(builder, four, sums)

    return four(a, b, c, d), emit


def _halved(builder: Any, vector: Any, count: int) -> Any:
    """Add a vector's halves until that many lanes are left."""
    while (half := vector.type.count // 2) >= count:
        vector = builder.fadd(
            *(_shuffle(builder, vector, [*range(k, k + half)]) for k in (0, half))
        )
    return vector


def _lanewise(emit_vectors: Callable[..., Any], *operands: Any) -> Any:
    """The signature and code of an operation on lanes, in which plain numbers are broadcast."""
    lanes = next(kind for kind in operands if isinstance(kind, LanesType))

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return emit_vectors(builder, *(_spread(builder, value, lanes.count) for value in args))

    return lanes(*(kind if kind == lanes else types.float64 for kind in operands)), emit


@_intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """``then if a < b else otherwise``, lane by lane."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanewise(emit, a, b, then, otherwise)


@_intrinsic
def power(_: Any, base: Any, exponent: Any) -> Any:
    """``base ** exponent``, which LLVM computes one lane at a time."""

    def emit(builder: Any, *vectors: Any) -> Any:
        kind = ir.FunctionType(vectors[0].type, [vector.type for vector in vectors])
        name = f"llvm.pow.v{base.count}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)

    return _lanewise(emit, base, exponent)


@_intrinsic
def as_exponent(_: Any, lanes: Any) -> Any:
    """The float whose exponent field is the low bits of each lane's mantissa."""

    def emit(builder: Any, vector: Any) -> Any:
        integers = _vector(lanes.count, ir.IntType(64))
        bits = builder.shl(builder.bitcast(vector, integers), integers([52] * lanes.count))
        return builder.bitcast(bits, vector.type)

    return _lanewise(emit, lanes)


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    """Let Python's operators stand for an LLVM instruction when either side is lanes."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])

    def result_type(a: Any, b: Any) -> Any:
        involved = isinstance(a, LanesType) or isinstance(b, LanesType)
        return _lanewise(emit, a, b)[0] if involved else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, args)

    for python_operator in operators:
        type_callable(python_operator)(lambda _: result_type)
        for sides in (LanesType, LanesType), (LanesType, types.Float), (types.Float, LanesType):
            lower_builtin(python_operator, *sides)(lower)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
