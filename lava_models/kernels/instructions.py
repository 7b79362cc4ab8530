"""Two operations that numba does not compile well by itself, written in LLVM's portable instructions."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 16
"""Presentations that are summed side by side. In 16 bits each, they fill a 256-bit register."""

intrinsic: Any = extending.intrinsic
"""Its own annotations count the typing context among the arguments of a call."""


@intrinsic
def popcount(_typing: Any, word: Any) -> Any:
    """The bits that are set in a uint64."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(*arguments)

    return types.uint64(types.uint64), generate


@intrinsic
def lanes_above(_typing: Any, rows: Any, chosen: Any, weights: Any, first: Any, last: Any, threshold: Any) -> Any:
    """A bit for each lane, set where sum(weights[k] rows[chosen[k], lane] for k in first..last) > threshold.

    `rows` is (n, `LANES`) int16, `chosen` uint32 and `weights` int16, all contiguous. The sum has 16 bits.
    """
    vector = ir.VectorType(ir.IntType(16), LANES)
    signature = types.uint16(
        types.int16[:, ::1], types.uint32[::1], types.int16[::1], types.intp, types.intp, types.int16
    )

    def in_every_lane(builder: Any, value: Any) -> Any:
        in_first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(in_first, in_first, ir.VectorType(ir.IntType(32), LANES)(None))

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        def data(index: int) -> Any:
            return context.make_array(signature.args[index])(context, builder, arguments[index]).data

        rows = builder.bitcast(data(0), vector.as_pointer())
        chosen = data(1)
        weights = data(2)
        first, last, threshold = arguments[3:]
        total = cgutils.alloca_once(builder, vector)
        builder.store(vector(None), total)
        with cgutils.for_range(builder, last, start=first) as loop:
            row = builder.zext(builder.load(builder.gep(chosen, [loop.index])), ir.IntType(64))
            values = builder.load(builder.gep(rows, [row]), align=2)
            weight = in_every_lane(builder, builder.load(builder.gep(weights, [loop.index])))
            builder.store(builder.add(builder.load(total), builder.mul(values, weight)), total)
        above = builder.icmp_signed(">", builder.load(total), in_every_lane(builder, threshold))
        return builder.bitcast(above, ir.IntType(LANES))

    return signature, generate
