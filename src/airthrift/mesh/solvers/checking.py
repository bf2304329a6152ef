"""Checking a user's conflict matrix and weights, in one fast pass if they are clean."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from airthrift.arrays import Floats
from airthrift.compiled import bare_kernel
from airthrift.errors import InputError
from airthrift.mesh.solvers.graph import Graph, graph_of, neighbours
from airthrift.mesh.solvers.words import scramble

MAX_VERTICES = 20_000_000
MAX_ENTRIES = 400_000_000


def checked_graph(conflicts: Any) -> Graph:
    """The graph with an edge for each nonzero entry off the diagonal. The matrix is not changed."""
    if not sparse.issparse(conflicts):
        raise InputError(
            f"conflicts must be a SciPy sparse matrix, not {type(conflicts).__name__}; "
            "scipy.sparse.csr_array converts a dense one"
        )
    shape = conflicts.shape
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"conflicts must be a square matrix, not of shape {shape}")
    if shape[0] > MAX_VERTICES or conflicts.nnz > MAX_ENTRIES:
        raise InputError(
            f"conflicts has {shape[0]:,} rows and {conflicts.nnz:,} entries; "
            f"the limits are {MAX_VERTICES:,} and {MAX_ENTRIES:,}"
        )
    matrix = conflicts.tocsr()
    graph = graph_of(matrix.indptr, matrix.indices)
    if matrix.data.min(initial=1) > 0 and _is_clean(graph):
        return graph
    return _cleaned(matrix)


def checked_weights(weights: ArrayLike, size: int) -> Floats:
    """The weights as float64, with 0 in place of the negative ones."""
    try:
        values = np.asarray(weights)
        if values.dtype.kind not in "biufO":
            raise TypeError(f"they are of type {values.dtype}")
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"weights must be real numbers: {error}") from None
    if values.shape != (size,):
        raise InputError(
            f"weights must have length {size}, one for each row of conflicts, "
            f"not shape {values.shape}"
        )
    if not np.isfinite(values).all():
        vertex = np.isfinite(values).argmin()
        value = "NaN" if np.isnan(values[vertex]) else values[vertex]
        raise InputError(f"weights[{vertex}] is {value}; weights must be finite")
    candidates: Floats = np.maximum(values, 0.0)
    return candidates


def _cleaned(matrix: Any) -> Graph:
    """Sort, merge repeats, drop zeros and the diagonal; or name the entry that is wrong."""
    try:
        matrix = sparse.csr_array(
            (matrix.data, matrix.indices, matrix.indptr), matrix.shape, copy=True
        )
        matrix.check_format()
    except ValueError as error:
        raise InputError(f"conflicts is a damaged sparse matrix: {error}") from None
    matrix.sum_duplicates()
    if np.isnan(matrix.data).any():
        raise InputError("conflicts holds NaN; an entry is nonzero for a conflict and else zero")
    edges = matrix.astype(np.bool_) > sparse.eye_array(matrix.shape[0], dtype=np.bool_)
    graph = graph_of(edges.indptr, edges.indices)
    if _is_clean(graph):
        return graph
    rows, columns = (edges > edges.T).nonzero()
    raise InputError(
        f"conflicts must be symmetric, but entry ({rows[0]}, {columns[0]}) is set and "
        f"({columns[0]}, {rows[0]}) is not; pass conflicts + conflicts.T"
    )


@bare_kernel
def _is_clean(graph: Graph) -> bool:
    """Whether rows are sorted, in range, free of loops and repeats, and symmetric.

    Each entry adds a 64-bit hash that its mirror image cancels, which spares a transposition.
    """
    size, balance, faults = len(graph.indptr) - 1, np.uint64(0), 0
    for vertex in range(size):
        around, firsts, seconds = neighbours(graph, vertex), np.uint64(0), np.uint64(0)
        for place in range(len(around)):
            faults += (around[place] >= size) | (around[place] == vertex)
            firsts += scramble(around[place])
            seconds += scramble(scramble(around[place]))
        for place in range(len(around) - 1):
            faults += around[place] >= around[place + 1]
        faults += graph.indptr[vertex] > graph.indptr[vertex + 1]
        balance += scramble(vertex) * seconds - scramble(scramble(vertex)) * firsts
    return faults == 0 and not balance
