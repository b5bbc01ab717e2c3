"""Two operations that processors have and numba lacks. LLVM emulates them where it must."""

from typing import Any

import numba
from llvmlite import ir

LANES = 16


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def fused(_: Any, a: Any, b: Any, c: Any) -> Any:
    """``a * b + c`` with one rounding, on any processor."""
    return a(a, b, c), lambda _, builder, __, arguments: builder.fma(*arguments)


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def bytes_before(_: Any, text: Any, at: Any, stops: Any) -> Any:
    """How many of the ``LANES`` bytes from ``at`` on come before one that is among ``stops``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, bits = ir.VectorType(ir.IntType(8), LANES), ir.IntType(LANES)
        start = context.make_array(text)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), lanes.as_pointer())
        window, found = builder.load(address, align=1), bits(0)
        for k in range(len(stops)):
            stop = builder.trunc(builder.extract_value(arguments[2], k), lanes.element)
            first = builder.insert_element(lanes(None), stop, ir.IntType(32)(0))
            each = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
            found = builder.or_(
                found, builder.bitcast(builder.icmp_unsigned("==", window, each), bits)
            )
        return builder.zext(builder.cttz(found, ir.IntType(1)(0)), ir.IntType(64))

    return numba.int64(text, at, stops), emit
