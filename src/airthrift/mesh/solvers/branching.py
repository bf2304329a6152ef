"""Branch and reduce on the components of a core, one after another, in resumable steps.

At a node of the search, the rules and the small solver shrink the graph, the relaxation bounds it,
and vertices that cannot be in a better set are dropped. That repeats while it pays; then the search
takes one vertex, and later leaves it out.
"""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Bools, Floats, Integers
from airthrift.compiled import bare_kernel, inline, part
from airthrift.mesh.solvers import reduction
from airthrift.mesh.solvers.annealing import Annealer, merge
from airthrift.mesh.solvers.core import COMPONENTS, FOUND, Core, clear, core_for, extract
from airthrift.mesh.solvers.graph import Graph, Unsigned, neighbours, unsigned
from airthrift.mesh.solvers.reduction import CHANGES, TAKEN, Reducer, reducer_for
from airthrift.mesh.solvers.relaxation import (
    Relaxation,
    relaxation_for,
    reset,
    restore,
    save,
    tighten,
)
from airthrift.mesh.solvers.words import UNLIMITED

COMPONENT, IS_OPEN, DEPTH, STALLS = range(4)
BOUND, GRANULE, LAST_BOUND = range(3)

_MIN_PROGRESS = 0.1
"""A round stalls if it closes less than this share of the gap and drops less of the graph."""
_MAX_STALLS = 2


class Brancher(NamedTuple):
    """A depth-first search. Each depth holds a vertex that is yet to be left out."""

    reducer: Reducer
    remainder: Core
    """The vertices of the current node that are neither reduced nor in a small component."""
    relaxation: Relaxation
    vertices: Unsigned
    changes: Integers
    """With ``taken``, the state of the reducer to go back to."""
    taken: Integers
    bounds: Floats
    counts: Integers
    values: Floats


def brancher_for(graph: Graph) -> Brancher:
    """Allocate a search of a core's graph. Zeroing its ``counts`` starts it afresh."""
    size = len(graph.indptr) - 1
    return Brancher(
        reducer_for(graph),
        core_for(graph),
        relaxation_for(graph),
        vertices=unsigned(size),
        changes=np.empty(size, np.int64),
        taken=np.empty(size, np.int64),
        bounds=np.empty(size),
        counts=np.zeros(4, np.int64),
        values=np.zeros(3),
    )


@bare_kernel
def branch(brancher: Brancher, core: Core, annealer: Annealer, steps: int) -> int:
    """Improve the annealer's best set. Return the steps left: positive once it is proved."""
    counts = brancher.counts
    while counts[COMPONENT] < core.counts[COMPONENTS] and steps > 0:
        first, last = core.starts[counts[COMPONENT]], core.starts[counts[COMPONENT] + 1]
        if not counts[IS_OPEN]:
            _open_component(brancher, core.weights, first, last)
        steps = reduction.reduce(brancher.reducer, steps)
        if steps > 0:
            steps -= _work_on_node(brancher, annealer, first, last)
    return max(steps, 1) if counts[COMPONENT] == core.counts[COMPONENTS] else steps


def proved_bound(brancher: Brancher, core: Core, best: Bools, leaders: Floats) -> float:
    """An upper bound on the core so far. ``leaders`` bounds the components not yet reached."""
    component, depth = brancher.counts[COMPONENT], brancher.counts[DEPTH]
    first, last = core.starts[component : component + 2]
    found = core.weights[:last] * best[:last]
    # Bounds only fall along a path, so the first branch that is still to be tried has the highest.
    unexplored = brancher.bounds[0] if depth else brancher.values[BOUND]
    current = leaders[first:last].sum()
    if brancher.counts[IS_OPEN]:
        current = min(current, max(unexplored, found[first:].sum()))
    return float(found[:first].sum() + current + leaders[last:].sum())


@part
def _open_component(brancher: Brancher, weights: Floats, first: int, last: int) -> None:
    reduction.sign(brancher.reducer, first, last)
    reduction.load(brancher.reducer, weights, first, last)
    reset(brancher.relaxation, first, last)
    brancher.counts[IS_OPEN] = True
    brancher.counts[DEPTH] = brancher.counts[STALLS] = 0
    brancher.values[BOUND] = brancher.values[LAST_BOUND] = np.inf
    brancher.values[GRANULE] = _common_divisor(weights[first:last])


@part
def _common_divisor(weights: Floats) -> float:
    """The greatest number of which all weights are multiples, or 0 if it is too small to help."""
    divisor = 0.0
    for weight in weights:
        rest = weight
        while rest:
            divisor, rest = rest, divisor % rest
        if divisor < 1e-9 * weight:
            return 0.0
    return divisor


@inline
def _work_on_node(brancher: Brancher, annealer: Annealer, first: int, last: int) -> int:
    reducer, remainder, values = brancher.reducer, brancher.remainder, brancher.values
    clear(remainder, first, last)
    left = extract(remainder, reducer, UNLIMITED)
    live = remainder.original[: remainder.counts[FOUND]]
    bound, steps = tighten(brancher.relaxation, reducer.weights, live)
    bound += reduction.secured_weight(reducer)
    best = _offer_rounded(brancher, annealer, live, first, last)
    # A better set is better by a whole granule; the margins allow for rounding in the bound.
    cutoff = best + max(values[GRANULE] * (1 - 1e-6) - 1e-12 * best, 0.0)
    progress = values[LAST_BOUND] - bound
    values[LAST_BOUND] = min(values[LAST_BOUND], bound)
    values[BOUND] = min(values[BOUND], bound)
    if len(live) == 0 or values[BOUND] <= cutoff:
        _backtrack(brancher, first, last)
    else:
        brancher.counts[STALLS] += progress < _MIN_PROGRESS * (bound - cutoff)
        has_shrunk = _drop_unprofitable(brancher, live, bound - cutoff) > _MIN_PROGRESS * len(live)
        if brancher.counts[STALLS] >= _MAX_STALLS and not has_shrunk:
            _descend(brancher, _branching_vertex(brancher, live), first, last)
    return UNLIMITED - left + steps + 10 * (last - first)


@part
def _offer_rounded(
    brancher: Brancher, annealer: Annealer, live: Unsigned, first: int, last: int
) -> float:
    """Round the fractions to a set and merge it into the best one, whose weight is returned."""
    fractions = brancher.relaxation.rows.fractions[0]
    annealer.walker.selected[first:last] = False
    ceiling = 1.0
    for floor in (0.7, 0.5, 0.35, 0.2, 0.0):
        for vertex in live:
            if floor < fractions[vertex] <= ceiling:
                reduction.select_if_free(annealer.walker.graph, vertex, annealer.walker.selected)
        ceiling = floor
    reduction.lift(brancher.reducer, annealer.walker.selected)
    return merge(annealer, first, last)


@part
def _drop_unprofitable(brancher: Brancher, live: Unsigned, gap: float) -> int:
    """Drop the vertices whose loss alone would use up the gap. Return how many."""
    dropped = 0
    for vertex in live:
        if brancher.relaxation.profits[vertex] <= -gap:
            reduction.lower(brancher.reducer, vertex, 0.0)
            dropped += 1
    return dropped


@part
def _branching_vertex(brancher: Brancher, live: Unsigned) -> int:
    """The undecided vertex that has the most undecided weight around it."""
    fractions, weights = brancher.relaxation.rows.fractions[0], brancher.reducer.weights
    best, best_score = -1, -1.0
    for vertex in live:
        doubt, score = fractions[vertex] * (1 - fractions[vertex]), 0.0
        if doubt > 0:
            for other in neighbours(brancher.reducer.graph, vertex):
                score += weights[other] * fractions[other]
        if weights[vertex] > 0 and doubt * score > best_score:
            best, best_score = vertex, doubt * score
    return best


@part
def _descend(brancher: Brancher, vertex: int, first: int, last: int) -> None:
    reducer, rows, depth = brancher.reducer, brancher.relaxation.rows, brancher.counts[DEPTH]
    brancher.vertices[depth], brancher.bounds[depth] = vertex, brancher.values[BOUND]
    brancher.changes[depth], brancher.taken[depth] = reducer.counts[CHANGES], reducer.counts[TAKEN]
    save(rows, depth, first, last)
    for other in neighbours(reducer.graph, vertex):
        if reducer.weights[other] > 0:
            reduction.lower(reducer, other, 0.0)
    reduction.secure(reducer, vertex)
    brancher.counts[DEPTH], brancher.counts[STALLS] = depth + 1, 0
    brancher.values[LAST_BOUND] = np.inf


@part
def _backtrack(brancher: Brancher, first: int, last: int) -> None:
    rows, depth = brancher.relaxation.rows, brancher.counts[DEPTH] - 1
    if depth < 0:
        brancher.counts[COMPONENT] += 1
        brancher.counts[IS_OPEN] = False
        return
    reduction.undo(brancher.reducer, brancher.changes[depth], brancher.taken[depth])
    reduction.lower(brancher.reducer, brancher.vertices[depth], 0.0)
    restore(rows, depth, first, last)
    brancher.counts[DEPTH], brancher.counts[STALLS] = depth, 0
    brancher.values[BOUND] = brancher.bounds[depth]
    brancher.values[LAST_BOUND] = np.inf
