"""The ways in which a hot loop is compiled."""

import logging
from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.core import event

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
    return _compiled(function, cache=True)


def bare_kernel(function: Function) -> Function:
    """A kernel that creates and returns no array, compiled without reference counting.

    Counting references to every array of a tuple can take half the time of a tight loop.
    """
    return _compiled(function, cache=True, _nrt=False)


def thin_kernel(function: Function) -> Function:
    """A bare kernel that others paste in, as each level of calls optimises all below anew."""
    return _compiled(function, cache=True, _nrt=False, inline="always")


def part(function: Function) -> Function:
    """A piece of a kernel, which creates no array. Calling it from Python would crash.

    It is typed once for all its callers, and gets no wrapper to unpack Python's arguments.
    """
    return _compiled(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def inline(function: Function) -> Function:
    """A few lines that are pasted into each caller. Slower to compile than a ``part``."""
    return _compiled(function, inline="always")


def _compiled(function: Function, **options: object) -> Function:
    # The wrapper for callers in C would hold one more copy of the code, and nothing uses it.
    compiler = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(Function, compiler(function))
