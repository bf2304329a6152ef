"""Branch and bound."""

from airthrift.compiled import Bools, Floats, Indices, Integers, kernel
from airthrift.mesh.solvers.greedy import GreedyWorkspace, greedy, greedy_workspace

ExactWorkspace = GreedyWorkspace


def exact_workspace(indptr: Integers, indices: Indices) -> ExactWorkspace:
    """Prepare a graph for ``exact``."""
    return greedy_workspace(indptr, indices)


@kernel
def exact(space: ExactWorkspace, weights: Floats, selected: Bools, steps: int) -> bool:
    """Select the heaviest set found within ``steps``, and return whether it is proved."""
    greedy(space, weights, selected)
    indptr, indices, _, path, blocked = space
    best = weight = 0.0
    for vertex in range(len(weights)):
        best += weights[vertex] * selected[vertex]
        blocked[vertex] = weights[vertex] <= 0
    depth = start = 0
    while steps > 0:
        steps -= len(weights)
        bound, first = weight, -1
        for vertex in range(len(weights) - 1, start - 1, -1):
            if not blocked[vertex]:
                bound, first = bound + weights[vertex], vertex
        if first < 0 and weight > best:
            best = weight
            selected[:] = False
            for vertex in path[:depth]:
                selected[vertex] = True
        change = 1 if first >= 0 and bound > best else -1
        if change > 0:
            path[depth] = first
        elif depth:
            first = path[depth - 1]
        else:
            return True
        depth, weight, start = depth + change, weight + change * weights[first], first + 1
        for other in indices[indptr[first] : indptr[first + 1]]:
            blocked[other] += change
    return False
