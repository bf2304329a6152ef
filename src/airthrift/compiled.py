"""The one way that a hot loop is compiled."""

import logging
from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]

Function = TypeVar("Function", bound=Callable[..., object])


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Logs the first time that one of our kernels is missing from the cache."""

    is_given = False

    def on_start(self, started: event.Event) -> None:
        if not self.is_given and started.data["dispatcher"].__module__.startswith("airthrift."):
            self.is_given = True
            logging.getLogger(__name__).info("compiling for this machine; later runs skip this")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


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
