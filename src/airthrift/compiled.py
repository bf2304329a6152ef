"""The one way that a hot loop is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with Numba on first use, cache on disk, and release the GIL while running."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def bare_kernel(function: Function) -> Function:
    """A kernel that creates and returns no array, compiled without reference counting.

    Counting references to every array of a tuple can take half the time of a tight loop.
    """
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
    return cast(Function, compiler(function))


def inline(function: Function) -> Function:
    """Compile a few lines into each kernel that calls them, which saves the cost of the call."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
