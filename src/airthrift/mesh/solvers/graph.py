"""The graph that all solver kernels read, and how those kernels are compiled.

Workspaces hold dozens of arrays. Numba would count references to each at every call, which costs
more than solving a small slot. These decorators turn that off, and allocation with it.
"""

from typing import NamedTuple, cast

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from airthrift.compiled import Function, inline

Unsigned = NDArray[np.uint32]
"""Vertex and edge numbers. Unlike signed ones, they index without a test for negative values."""


UNLIMITED = 1 << 62
"""A budget of steps that is never used up."""


def entry(function: Function) -> Function:
    """Compile a cached kernel that allocates nothing, for Python and other kernels to call."""
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def part(function: Function) -> Function:
    """Compile a piece of such a kernel into its callers. Python cannot call it."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


_OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class Graph(NamedTuple):
    """Symmetric CSR adjacency with no loop and no repeated edge."""

    indptr: Unsigned
    indices: Unsigned


def graph_of(indptr: ArrayLike, indices: ArrayLike) -> Graph:
    """View CSR arrays as a graph, copying only those that are not of 32 bits."""
    return Graph(_as_unsigned(indptr), _as_unsigned(indices))


def _as_unsigned(numbers: ArrayLike) -> Unsigned:
    array = np.ascontiguousarray(numbers)
    if array.itemsize == 4 and array.flags.writeable:
        return array.view(np.uint32)
    return array.astype(np.uint32)


def unsigned(size: int) -> Unsigned:
    """Scratch space for vertex or edge numbers."""
    return np.empty(size, np.uint32)


@inline
def neighbours(graph: Graph, vertex: int) -> Unsigned:
    """The vertices that conflict with one."""
    return graph.indices[graph.indptr[vertex] : graph.indptr[vertex + 1]]


@part
def scramble(number: int | np.uint64) -> np.uint64:
    """A quick 64-bit hash. It is unsigned because Numba leaves signed overflow undefined."""
    mixed = (np.uint64(number) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ mixed >> np.uint64(29)
