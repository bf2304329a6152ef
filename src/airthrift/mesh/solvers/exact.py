"""The heaviest set of one slot: shrink the graph, then branch and bound on what is left."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from airthrift.arrays import Bools, Floats
from airthrift.compiled import thin_kernel
from airthrift.mesh.solvers.annealing import ROUND_STEPS, anneal
from airthrift.mesh.solvers.branching import Brancher, branch, brancher_for
from airthrift.mesh.solvers.search import SearchWorkspace, begin_slot, end_slot, search_workspace

OPENING_ROUNDS = 3
"""Rounds of annealing before the branching, which needs a heavy set to prune by."""


class ExactWorkspace(NamedTuple):
    """What ``exact`` keeps from slot to slot."""

    shared: SearchWorkspace
    brancher: Brancher


def exact_workspace(indptr: ArrayLike, indices: ArrayLike) -> ExactWorkspace:
    """Prepare a graph for ``exact``."""
    shared = search_workspace(indptr, indices)
    return ExactWorkspace(shared, brancher_for(shared.core.graph))


@thin_kernel
def exact(space: ExactWorkspace, weights: Floats, selected: Bools, steps: int) -> bool:
    """Select the heaviest set found in about ``steps``, and return whether it is proved."""
    shared, size = space.shared, begin_slot(space.shared, weights)
    is_proved = size == 0
    if size:
        opening = min(OPENING_ROUNDS * ROUND_STEPS * size, steps // 2)
        anneal(shared.annealer, size, opening)
        space.brancher.counts[:] = 0
        is_proved = branch(space.brancher, shared.core, shared.annealer, steps - opening) > 0
    end_slot(shared, selected)
    return is_proved
