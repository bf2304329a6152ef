import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from airthrift.errors import InputError
from airthrift.mesh.solvers import checking
from airthrift.mesh.solvers.checking import checked_graph, checked_weights
from tests.mesh.solvers.graphs import random_graph

PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])


def csr(data, indices, indptr):
    return sparse.csr_array((np.array(data), np.array(indices), np.array(indptr)), shape=(3, 3))


def read_only(matrix):
    for array in (matrix.data, matrix.indices, matrix.indptr):
        array.flags.writeable = False
    return matrix


SPELLINGS = {
    **{
        form: sparse.csr_array(PATH).asformat(form)
        for form in ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"]
    },
    **{
        kind: sparse.csr_matrix(PATH.astype(kind))
        for kind in ("bool", "uint8", "float32", "complex")
    },
    "negative entries": sparse.csr_array(-PATH),
    "unequal entries": sparse.csr_array(PATH * [1, 2, 3]),
    "diagonal": sparse.csr_array(PATH + np.eye(3)),
    "stored zero": csr([1, 0, 1, 1, 1], [1, 2, 0, 2, 1], [0, 2, 4, 5]),
    "unsorted": csr([1, 1, 1, 1], [1, 2, 0, 1], [0, 1, 3, 4]),
    "repeated": csr([1, 1, 1, 1, 1], [1, 1, 0, 2, 1], [0, 2, 4, 5]),
    "read-only": read_only(sparse.csr_array(PATH)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_a_matrix_gives_the_same_graph_and_is_left_as_it_was(spelling):
    matrix = SPELLINGS[spelling]
    stored = matrix.tocsr().indices.copy()
    graph = checked_graph(matrix)
    assert (graph.indptr.tolist(), graph.indices.tolist()) == ([0, 1, 3, 4], [1, 0, 2, 1])
    assert np.array_equal(matrix.tocsr().indices, stored)


@given(st.integers(0, 39), st.integers(1, 39), st.integers(0, 100))
def test_one_entry_without_its_mirror_is_named(row, offset, seed):
    matrix, column = random_graph(40, 6, seed).toarray(), (row + offset) % 40
    matrix[row, column], matrix[column, row] = True, False
    with pytest.raises(InputError, match=rf"symmetric, but entry \({row}, {column}\)"):
        checked_graph(sparse.csr_array(matrix))


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (PATH, "SciPy sparse matrix, not ndarray"),
        (sparse.csr_array((2, 3)), "square"),
        (sparse.csr_array(np.roll(np.eye(4), 1, axis=1)), "symmetric"),
        (sparse.csr_array(np.where(PATH, np.nan, 0)), "NaN"),
        (csr([1, 1], [1, 7], [0, 1, 2, 2]), "damaged"),
    ],
)
def test_a_wrong_matrix_is_refused_with_the_cause(matrix, cause):
    with pytest.raises(InputError, match=cause):
        checked_graph(matrix)


def test_a_matrix_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(checking, "MAX_ENTRIES", 3)
    with pytest.raises(InputError, match="4 entries; the limits"):
        checked_graph(sparse.csr_array(PATH))


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, np.nan, 1], r"weights\[1\] is NaN"),
        ([1, 1, np.inf], r"weights\[2\] is inf"),
        ([1, 1], "length 3"),
        (np.ones((3, 1)), r"not shape \(3, 1\)"),
        (["1", "2", "3"], "real numbers"),
        ([1j, 1, 1], "real numbers"),
        ([10**400, 1, 1], "real numbers"),
    ],
)
def test_wrong_weights_are_refused_with_the_cause(weights, cause):
    with pytest.raises(InputError, match=cause):
        checked_weights(weights, 3)
