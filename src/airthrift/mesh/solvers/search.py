"""Local search."""

from airthrift.compiled import Bools, Floats, Indices, Integers, kernel
from airthrift.mesh.solvers.greedy import GreedyWorkspace, greedy, greedy_workspace

SearchWorkspace = GreedyWorkspace


def search_workspace(indptr: Integers, indices: Indices, seed: int = 0) -> SearchWorkspace:
    """Prepare a graph for ``search``."""
    return greedy_workspace(indptr, indices)


@kernel
def search(space: SearchWorkspace, weights: Floats, selected: Bools, steps: int) -> None:
    """Improve the greedy set by swapping a vertex for lighter neighbours."""
    greedy(space, weights, selected)
    improved = True
    while improved and steps > 0:
        improved = False
        steps -= len(space.indices)
        for vertex in range(len(weights)):
            neighbours = space.indices[space.indptr[vertex] : space.indptr[vertex + 1]]
            gain = 0.0 if selected[vertex] else weights[vertex]
            for other in neighbours:
                gain -= weights[other] * selected[other]
            if gain > 0:
                improved = selected[vertex] = True
                for other in neighbours:
                    selected[other] = False
