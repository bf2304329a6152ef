"""Schedulers that solve one independent-set problem a slot, on the weights that they are given."""

from dataclasses import dataclass

from airthrift.arrays import Floats
from airthrift.compiled import bare_kernel, inline
from airthrift.mesh.problem import Policy, Problem
from airthrift.mesh.simulation.policies import CompiledPolicy
from airthrift.mesh.simulation.radios import spare_radios
from airthrift.mesh.simulation.step import advance
from airthrift.mesh.simulation.world import Turn, World
from airthrift.mesh.solvers.exact import ExactWorkspace, exact, exact_workspace
from airthrift.mesh.solvers.greedy import GreedyWorkspace, greedy, greedy_workspace, local_greedy
from airthrift.mesh.solvers.search import SearchWorkspace, search, search_workspace

_SEARCH_STEPS_A_LINK = 300
_EXACT_STEPS_A_LINK = 50_000


@dataclass(frozen=True)
class Greedy:
    """The heaviest link that still fits, again and again."""

    def start(self, problem: Problem, seed: int) -> Policy:
        space = greedy_workspace(problem.conflicts.indptr, problem.conflicts.indices)
        return CompiledPolicy(space, _choose_greedy, _run_greedy, _weights)


@dataclass(frozen=True)
class LocalGreedy:
    """The same set as :class:`Greedy`, reached in rounds between neighbours."""

    def start(self, problem: Problem, seed: int) -> Policy:
        space = greedy_workspace(problem.conflicts.indptr, problem.conflicts.indices)
        return CompiledPolicy(space, _choose_local, _run_local, _weights)


@dataclass(frozen=True)
class Search:
    """Local search, with a budget of work in proportion to the links."""

    def start(self, problem: Problem, seed: int) -> Policy:
        space = search_workspace(problem.conflicts.indptr, problem.conflicts.indices, seed)
        return CompiledPolicy(space, _choose_search, _run_search, _weights)


@dataclass(frozen=True)
class Exact:
    """The heaviest set. A slot that would take very long gets the best found, and is counted."""

    def start(self, problem: Problem, seed: int) -> Policy:
        space = exact_workspace(problem.conflicts.indptr, problem.conflicts.indices)
        return CompiledPolicy(space, _choose_exact, _run_exact, _weights)


def _weights(turn: Turn) -> Floats:
    return turn.weight


@bare_kernel
def _choose_greedy(space: GreedyWorkspace, turn: Turn) -> None:
    greedy(space, turn.weight, turn.selected)


@bare_kernel
def _run_greedy(space: GreedyWorkspace, world: World) -> int:
    while advance(world):
        _choose_greedy(space, world.turn)
        spare_radios(world, world.turn.selected, world.turn.weight)
    return 0


@bare_kernel
def _choose_local(space: GreedyWorkspace, turn: Turn) -> None:
    local_greedy(space, turn.weight, turn.selected)


@bare_kernel
def _run_local(space: GreedyWorkspace, world: World) -> int:
    while advance(world):
        _choose_local(space, world.turn)
        spare_radios(world, world.turn.selected, world.turn.weight)
    return 0


@bare_kernel
def _choose_search(space: SearchWorkspace, turn: Turn) -> None:
    search(space, turn.weight, turn.selected, _SEARCH_STEPS_A_LINK * len(turn.weight))


@bare_kernel
def _run_search(space: SearchWorkspace, world: World) -> int:
    while advance(world):
        _choose_search(space, world.turn)
        spare_radios(world, world.turn.selected, world.turn.weight)
    return 0


@inline
def solve_exactly(space: ExactWorkspace, turn: Turn) -> bool:
    """Select the heaviest set, and return whether it is proved to be.

    Inlined, because each further kernel around the solver would compile all of it again.
    """
    return exact(space, turn.weight, turn.selected, _EXACT_STEPS_A_LINK * len(turn.weight))


@bare_kernel
def _choose_exact(space: ExactWorkspace, turn: Turn) -> None:
    solve_exactly(space, turn)


@bare_kernel
def _run_exact(space: ExactWorkspace, world: World) -> int:
    unproved = 0
    while advance(world):
        unproved += not solve_exactly(space, world.turn)
        spare_radios(world, world.turn.selected, world.turn.weight)
    return unproved
