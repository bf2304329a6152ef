"""One solve of one graph against a clock, with an upper bound. Kernels run in slices."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from airthrift.compiled import Bools, Floats
from airthrift.mesh.solvers import annealing, greedy, reduction
from airthrift.mesh.solvers import core as cores
from airthrift.mesh.solvers.annealing import ROUND_STEPS, Annealer, annealer_for
from airthrift.mesh.solvers.branching import branch, brancher_for, proved_bound
from airthrift.mesh.solvers.cliques import grower_for, partition
from airthrift.mesh.solvers.clock import Clock
from airthrift.mesh.solvers.exact import OPENING_ROUNDS
from airthrift.mesh.solvers.graph import Graph

DEFAULT_ROUNDS = 40
"""Rounds of annealing in a search with no time limit."""

# Shares of the time left.
_SHRINKING_SHARE, _BOUNDING_SHARE = 0.85, 0.1
# Estimates, in steps for each entry of the graph.
_SHRINKING_STEPS, _BRANCHING_STEPS = 10, 50


@dataclass(frozen=True)
class Outcome:
    """An independent set, and a bound on all others unless the set is proved the heaviest."""

    selected: Bools
    upper_bound: float | None = None
    rounds: int | None = None


def run_greedy(
    graph: Graph, weights: Floats, clock: Clock, priorities: Floats, is_local: bool
) -> Outcome:
    """Select by priority, centrally or in counted rounds."""
    space, selected = greedy.greedy_workspace(*graph), np.empty(len(weights), np.bool_)
    greedy.begin(space, priorities, selected)
    clock.run(partial(greedy.play_rounds if is_local else greedy.walk, space, priorities, selected))
    leaders = _clique_leaders(graph, weights, clock, 1.0)
    is_proved = not leaders[~selected].any()
    rounds = int(space.counts[greedy.ROUNDS]) if is_local else None
    return Outcome(selected, None if is_proved else float(leaders.sum()), rounds)


def run_search(graph: Graph, weights: Floats, clock: Clock, seed: int, is_exact: bool) -> Outcome:
    """Shrink the graph, then anneal what is left or, if exact, branch on it."""
    reducer, selected = reduction.reducer_for(graph), np.empty(len(weights), np.bool_)
    reduction.load(reducer, weights, 0, len(weights))
    core = _shrink(reducer, clock)
    if core is None:
        annealer = annealer_for(graph, reducer.weights, seed)
        bound: float | None = _search(annealer, clock)
        selected = annealer.best
        reduction.lift(reducer, selected)
    elif core.counts[cores.FOUND]:
        annealer = annealer_for(*cores.in_use(core), seed)
        bound = _prove(core, annealer, clock) if is_exact else _search(annealer, clock)
        cores.expand(core, reducer, annealer.best, selected)
    else:
        bound = None
        cores.expand(core, reducer, selected, selected)
    secured = float(reducer.secured[reducer.counts[reduction.TAKEN]])
    return Outcome(selected, None if bound is None else secured + bound)


def _shrink(reducer: reduction.Reducer, clock: Clock) -> cores.Core | None:
    """Reduce the graph and extract its core, unless that would leave no time to search."""
    size = len(reducer.weights)
    if not clock.affords(_SHRINKING_STEPS * len(reducer.graph.indices) / _SHRINKING_SHARE):
        return None
    reduction.sign(reducer, 0, size)
    if not clock.run(partial(reduction.reduce, reducer), _SHRINKING_SHARE):
        return None
    core = cores.core_for(reducer.graph)
    cores.clear(core, 0, size)
    return core if clock.run(partial(cores.extract, core, reducer), _SHRINKING_SHARE) else None


def _search(annealer: Annealer, clock: Clock) -> float:
    graph, weights = annealer.walker.graph, annealer.walker.weights
    leaders = _clique_leaders(graph, weights, clock, _BOUNDING_SHARE)
    _anneal(annealer, clock, math.inf if clock.is_limited else DEFAULT_ROUNDS)
    return float(leaders.sum())


def _prove(core: cores.Core, annealer: Annealer, clock: Clock) -> float | None:
    """Branch and anneal by turns. Return an upper bound on the core, or None for a proof."""
    graph, weights = annealer.walker.graph, annealer.walker.weights
    leaders = _clique_leaders(graph, weights, clock, _BOUNDING_SHARE)
    brancher = brancher_for(graph)
    node_steps = _BRANCHING_STEPS * len(graph.indices)
    rounds = OPENING_ROUNDS
    while clock.left_s > 0 or rounds == OPENING_ROUNDS:
        _anneal(annealer, clock, rounds)
        left = _BRANCHING_PER_ANNEALING * rounds * ROUND_STEPS * len(weights)
        while left > 0 and clock.affords(node_steps):
            steps = min(clock.next_slice(node_steps), left)
            unused = clock.time(partial(branch, brancher, core, annealer), steps)
            if unused > 0:
                return None
            left -= steps - unused
        rounds *= 2
    return proved_bound(brancher, core, annealer.best, leaders)


_BRANCHING_PER_ANNEALING = 8


def _anneal(annealer: Annealer, clock: Clock, rounds: float) -> None:
    """Run so many rounds, or as many as fit. The last is shortened to end on time."""
    size = len(annealer.best)
    while rounds > 0 and (clock.left_steps > _ROUND_OVERHEAD * size or not annealer.best.any()):
        steps = int(min(ROUND_STEPS * size, max(0.8 * clock.left_steps, 1)))
        annealing.start_round(annealer, size)
        clock.run(partial(annealing.quench, annealer, size))
        heat, left = annealing.starting_heat(size, float(steps)), steps
        while left > 0 and clock.left_s > 0:
            now = min(clock.next_slice(), left)
            stretch = (heat * left / steps, heat * (left - now) / steps)
            left -= now - clock.time(partial(annealing.cool, annealer, size, *stretch), now)
        clock.run(partial(annealing.quench, annealer, size))
        annealing.merge(annealer, 0, size)
        rounds = rounds - 1 if clock.left_s > 0 else 0


_ROUND_OVERHEAD = 20


def _clique_leaders(graph: Graph, weights: Floats, clock: Clock, share: float) -> Floats:
    leaders = weights.copy()
    clock.run(partial(partition, grower_for(graph), leaders, weights.copy()), share)
    return leaders
