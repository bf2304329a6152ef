"""The graph that all solver kernels read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airthrift.compiled import inline

Unsigned = NDArray[np.uint32]
"""Vertex and edge numbers. Unlike signed ones, they index without a test for negative values."""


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
