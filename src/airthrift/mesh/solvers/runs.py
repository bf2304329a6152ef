"""One solve of one graph against a clock, with an upper bound. Kernels run in slices."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from airthrift.arrays import Bools, Floats
from airthrift.mesh.solvers import annealing, greedy, reduction
from airthrift.mesh.solvers import core as cores
from airthrift.mesh.solvers.annealing import ROUND_STEPS, Annealer, annealer_for
from airthrift.mesh.solvers.branching import branch, brancher_for, proved_bound
from airthrift.mesh.solvers.cliques import grower_for, partition
from airthrift.mesh.solvers.clock import Clock
from airthrift.mesh.solvers.core import Core
from airthrift.mesh.solvers.exact import OPENING_ROUNDS
from airthrift.mesh.solvers.graph import Graph
from airthrift.mesh.solvers.reduction import Reducer

_DEFAULT_TURNS = 4
"""The length of a search with no time limit."""

# Shares of the time left.
_REORDERING_SHARE, _SHRINKING_SHARE, _BOUNDING_SHARE, _COOLING_SHARE = 0.4, 0.6, 0.05, 0.95

# Estimates of work that is of use only if it is finished, for each entry of the graph.
_SHRINKING_STEPS, _NODE_STEPS = 8, 50

_FINISHING_S = 1.5e-8
"""For each vertex: the time that the last merge and the way back to the user's numbers take."""

Stage = Callable[[Reducer, Clock], Core | None]


@dataclass(frozen=True)
class Answer:
    """An independent set, and a bound on all others unless the set is proved the heaviest."""

    selected: Bools
    upper_bound: float | None = None
    rounds: int | None = None


def run_greedy(
    graph: Graph, weights: Floats, clock: Clock, priorities: Floats, is_local: bool
) -> Answer:
    """Select by priority, centrally or in counted rounds."""
    clock.reserve(_FINISHING_S * len(weights) / 3)
    space, selected = greedy.greedy_workspace(*graph), np.empty(len(weights), np.bool_)
    greedy.begin(space, priorities, selected)
    clock.run(partial(greedy.play_rounds if is_local else greedy.walk, space, priorities, selected))
    leaders = _clique_leaders(graph, weights, clock, 1.0)
    answer = _bounded(selected, weights, leaders.sum())
    return replace(answer, rounds=int(space.counts[greedy.ROUNDS])) if is_local else answer


def run_search(graph: Graph, weights: Floats, clock: Clock, seed: int, is_exact: bool) -> Answer:
    """Shrink the graph as far as time allows, then anneal and branch on what is left."""
    clock.reserve(_FINISHING_S * len(weights))
    stages = [_reorder, _shrink] if len(weights) > cores.CACHED_VERTICES else [_shrink]
    return _solve(graph, weights, stages, clock, seed, is_exact)


def _solve(
    graph: Graph, weights: Floats, stages: Sequence[Stage], clock: Clock, seed: int, is_exact: bool
) -> Answer:
    """Apply the first stage, solve the core that it leaves, and carry the answer back."""
    reducer = reduction.reducer_for(graph)
    reduction.load(reducer, weights, 0, len(weights))
    has_time = clock.affords(_SHRINKING_STEPS * (len(graph.indices) + 8 * len(weights)))
    if not has_time or (core := stages[0](reducer, clock)) is None:
        rest = _anneal_whole(graph, reducer.weights, clock, seed)
        selected = rest.selected
        reduction.lift(reducer, selected)
    else:
        if not core.counts[cores.FOUND]:
            rest = Answer(np.empty(0, np.bool_))
        elif stages[1:]:
            rest = _solve(*cores.in_use(core), stages[1:], clock, seed, is_exact)
        else:
            rest = _solve_core(core, clock, seed, is_exact)
        selected = np.empty(len(weights), np.bool_)
        cores.expand(core, reducer, rest.selected, selected)
    if rest.upper_bound is None:
        return Answer(selected)
    return Answer(selected, rest.upper_bound + reduction.secured_weight(reducer))


def _reorder(reducer: Reducer, clock: Clock) -> Core | None:
    """Extract a core before any rule is tried, which puts a large graph in an order that caches.

    Memory sets the pace, and that varies widely, so a trial run decides whether there is time.
    """
    core, extract = _begin_core(reducer)
    steps = 20 * len(reducer.weights) + 2 * len(reducer.graph.indices)
    clock.time(extract, steps // 50)
    if not (clock.affords(steps / _REORDERING_SHARE) and clock.run(extract, _SHRINKING_SHARE)):
        return None
    clock.forget_pace()
    return core


def _shrink(reducer: Reducer, clock: Clock) -> Core | None:
    """Apply the rules and extract the core, unless that leaves no time to search."""
    reduction.sign(reducer, 0, len(reducer.weights))
    if not clock.run(partial(reduction.reduce, reducer), _SHRINKING_SHARE):
        return None
    core, extract = _begin_core(reducer)
    return core if clock.run(extract, _SHRINKING_SHARE) else None


def _begin_core(reducer: Reducer) -> tuple[Core, Callable[[int], int]]:
    core = cores.core_for(reducer.graph)
    cores.clear(core, 0, len(reducer.weights))
    return core, partial(cores.extract, core, reducer)


def _anneal_whole(graph: Graph, weights: Floats, clock: Clock, seed: int) -> Answer:
    """With little time, a good set matters more than a tight bound."""
    annealer = annealer_for(graph, weights, seed)
    leaders = _clique_leaders(graph, weights, clock, _BOUNDING_SHARE)
    _anneal(annealer, clock, math.inf)
    return _bounded(annealer.best, weights, leaders.sum())


def _solve_core(core: Core, clock: Clock, seed: int, is_exact: bool) -> Answer:
    """Anneal and branch by turns."""
    graph, weights = cores.in_use(core)
    annealer, brancher = annealer_for(graph, weights, seed), brancher_for(graph)
    leaders = _clique_leaders(graph, weights, clock, _BOUNDING_SHARE)
    node_steps = _NODE_STEPS * len(graph.indices)
    for rounds, branching_rounds in _turns(is_exact, clock.is_limited):
        _anneal(annealer, clock, rounds)
        steps = branching_rounds * ROUND_STEPS * len(weights)
        while steps > 0 and clock.affords(node_steps):
            now = min(clock.next_slice(node_steps), steps)
            left = clock.time(partial(branch, brancher, core, annealer), now)
            if left > 0:
                return Answer(annealer.best)
            steps -= now - left
        bound = proved_bound(brancher, core, annealer.best, leaders)
        answer = _bounded(annealer.best, weights, bound)
        if answer.upper_bound is None or clock.left_s <= 0:
            break
    return answer


def _turns(is_exact: bool, is_limited: bool) -> Iterator[tuple[int, int]]:
    """The rounds of annealing in each turn, and the branching after them, in rounds' worth."""
    yield OPENING_ROUNDS, 16
    for turn in count() if is_exact or is_limited else range(_DEFAULT_TURNS):
        yield 8, 32 * (turn + 1) if is_exact else 8


def _anneal(annealer: Annealer, clock: Clock, rounds: float) -> None:
    """Run so many rounds, or as many as fit. The last is shortened to end on time."""
    size = len(annealer.best)
    while rounds > 0:
        annealing.start_round(annealer, size)
        clock.run(partial(annealing.quench, annealer, size))
        left = ROUND_STEPS * size
        while (left := int(min(left, _COOLING_SHARE * clock.left_steps))) > 0:
            now = min(clock.next_slice(), left)
            left -= now - clock.time(partial(annealing.cool, annealer, size, left), now)
        clock.run(partial(annealing.quench, annealer, size))
        annealing.merge(annealer, 0, size)
        rounds = rounds - 1 if clock.left_s > 0 else 0


def _bounded(selected: Bools, weights: Floats, bound: float) -> Answer:
    """A set that reaches its bound is proved."""
    return Answer(selected, None if (weights * selected).sum() >= bound else float(bound))


def _clique_leaders(graph: Graph, weights: Floats, clock: Clock, share: float) -> Floats:
    leaders = weights.copy()
    clock.run(partial(partition, grower_for(graph), leaders, weights.copy()), share)
    return leaders
