"""Machine words for the solver kernels: typed constants, a hash and a prefetch."""

from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from airthrift.compiled import part

# Numba compiles a kernel once more for each plain int that it is passed, but not for these.
ZERO = cast(int, np.int64(0))
UNLIMITED = cast(int, np.int64(1 << 62))
"""A budget of steps that is never used up."""


@part
def scramble(number: int | np.uint64) -> np.uint64:
    """A quick 64-bit hash. It is unsigned because Numba leaves signed overflow undefined."""
    mixed = (np.uint64(number) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ mixed >> np.uint64(29)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to fetch ``array[index]`` into its cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer)
        for_reading, to_keep, as_data = word(0), word(3), word(1)
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [address, for_reading, to_keep, as_data])

    return numba.void(array, numba.int64), generate
