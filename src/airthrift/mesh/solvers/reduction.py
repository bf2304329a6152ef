"""Rules that shrink a graph and keep its optimum, with a trail to undo them.

- A vertex at least as heavy as all its neighbours together is taken.
- A vertex is dropped if a neighbour is as heavy and conflicts with nothing that it does not.
- A vertex whose neighbours form a clique is taken on condition: its weight is secured and
  subtracted from theirs, and it joins the set in the end unless one of them does.
"""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Bools, Floats, Integers
from airthrift.compiled import bare_kernel, part, thin_kernel
from airthrift.mesh.solvers.graph import Graph, Unsigned, neighbours, unsigned
from airthrift.mesh.solvers.words import ZERO

HEAD, TAIL, TAKEN, CHANGES = range(4)

_HUB_DEGREE = 2048
"""A vertex with more neighbours is not scanned again for each of them, which would be quadratic."""


class Reducer(NamedTuple):
    """A graph in the course of being reduced. A vertex is *live* while its weight is positive."""

    graph: Graph
    weights: Floats
    signatures: Integers
    """One bit for each vertex of a closed neighbourhood, by its number modulo 64."""
    queue: Unsigned
    """A ring of the vertices to try the rules on."""
    queued: Bools
    seen_from: Unsigned
    suspects: Unsigned
    taken: Unsigned
    secured: Floats
    """Entry k is the weight secured by the first k vertices taken."""
    changed: Unsigned
    old_weights: Floats
    counts: Integers


def reducer_for(graph: Graph) -> Reducer:
    """Allocate a reducer. ``sign`` must run on it once the graph is filled in."""
    size = len(graph.indptr) - 1
    changes = size + len(graph.indices)
    return Reducer(
        graph,
        weights=np.empty(size),
        signatures=np.empty(size, np.int64),
        queue=unsigned(1 << size.bit_length()),
        queued=np.empty(size, np.bool_),
        seen_from=unsigned(size),
        suspects=unsigned(size),
        taken=unsigned(size),
        secured=np.empty(size + 1),
        changed=unsigned(changes),
        old_weights=np.empty(changes),
        counts=np.zeros(4, np.int64),
    )


@bare_kernel
def sign(reducer: Reducer, first: int, last: int) -> None:
    """Do the work on a range of vertices that does not depend on their weights."""
    for vertex in range(first, last):
        signature = _bit(vertex)
        for other in neighbours(reducer.graph, vertex):
            signature |= _bit(other)
        reducer.signatures[vertex] = signature
        reducer.seen_from[vertex] = vertex


@bare_kernel
def load(reducer: Reducer, weights: Floats, first: int, last: int) -> None:
    """Start afresh on a range of vertices that has no edge to the others."""
    tail = 0
    for vertex in range(first, last):
        reducer.weights[vertex] = max(weights[vertex], 0.0)
        reducer.queued[vertex] = True
        reducer.queue[tail] = vertex
        tail += weights[vertex] > 0
    reducer.counts[:] = 0
    reducer.counts[TAIL] = tail
    reducer.secured[0] = 0.0


@bare_kernel
def reduce(reducer: Reducer, steps: int) -> int:
    """Apply the rules until none fits, and return the steps left: positive if that was reached."""
    counts = reducer.counts
    while counts[HEAD] < counts[TAIL] and steps > 0:
        vertex = reducer.queue[counts[HEAD] & (len(reducer.queue) - 1)]
        counts[HEAD] += 1
        if reducer.weights[vertex] > 0:
            steps -= _try_rules(reducer, vertex)
    return steps


@part
def _try_rules(reducer: Reducer, vertex: int) -> int:
    weights, around = reducer.weights, neighbours(reducer.graph, vertex)
    reducer.queued[vertex] = len(around) > _HUB_DEGREE
    degree, rivals_weight, signature = ZERO, 0.0, _bit(vertex)
    for other in around:
        is_live = weights[other] > 0
        degree += is_live
        rivals_weight += weights[other]
        signature |= _bit(other) * is_live
        reducer.seen_from[other] = vertex if is_live else other
    reducer.seen_from[vertex] = vertex
    steps = 20 + 2 * len(around)
    if rivals_weight > weights[vertex] and degree > 1:
        is_clique, spent = _drop_dominated(reducer, vertex, degree, signature)
        steps += spent
        if not is_clique:
            return steps
    return steps + take(reducer, vertex)


@part
def _drop_dominated(reducer: Reducer, vertex: int, degree: int, signature: int) -> tuple[bool, int]:
    """Drop the neighbours that a vertex dominates. Return whether all form a clique, and steps."""
    weights, count, steps = reducer.weights, 0, 0
    for other in neighbours(reducer.graph, vertex):
        reducer.suspects[count] = other
        count += (weights[other] > 0) & (signature & ~reducer.signatures[other] == 0)
    is_clique = count == degree
    for other in reducer.suspects[:count]:
        is_lighter = weights[other] <= weights[vertex]
        if is_clique or is_lighter:
            is_superset, spent = _has_seen_neighbours(reducer, other, vertex, degree)
            steps += spent
            if not is_superset:
                is_clique = False
            elif is_lighter:
                lower(reducer, other, 0.0)
    return is_clique, steps


@part
def _has_seen_neighbours(reducer: Reducer, vertex: int, seer: int, count: int) -> tuple[bool, int]:
    """Whether ``count`` neighbours of a vertex were last seen from ``seer``, and the steps."""
    around = neighbours(reducer.graph, vertex)
    spare, done = len(around) - count, 0
    while 0 <= spare <= _HUB_DEGREE + count and done < len(around):
        for other in around[done : done + 64]:
            spare -= reducer.seen_from[other] != seer
        done += 64
    return spare >= 0 and done >= len(around), 10 + 2 * min(done, len(around))


@part
def take(reducer: Reducer, vertex: int) -> int:
    """Secure the weight of a vertex at the cost of its neighbours. Return the steps spent."""
    weight, steps = reducer.weights[vertex], 0
    secure(reducer, vertex)
    for other in neighbours(reducer.graph, vertex):
        if reducer.weights[other] > 0:
            steps += lower(reducer, other, max(reducer.weights[other] - weight, 0.0))
    return steps


@part
def secure(reducer: Reducer, vertex: int) -> None:
    """Note a vertex as taken and remove it. The caller sees to its neighbours."""
    count = reducer.counts[TAKEN]
    reducer.taken[count] = vertex
    reducer.secured[count + 1] = reducer.secured[count] + reducer.weights[vertex]
    reducer.counts[TAKEN] = count + 1
    set_weight(reducer, vertex, 0.0)


@part
def lower(reducer: Reducer, vertex: int, weight: float) -> int:
    """Lower a weight, queue the vertices whose rules that may affect, and return the steps."""
    set_weight(reducer, vertex, weight)
    around = neighbours(reducer.graph, vertex)
    if weight > 0 and len(around) > _HUB_DEGREE:
        return 1
    tail, mask = reducer.counts[TAIL], len(reducer.queue) - 1
    for other in around:
        reducer.queue[tail & mask] = other
        tail += not reducer.queued[other]
        reducer.queued[other] = True
    reducer.queue[tail & mask] = vertex
    reducer.counts[TAIL] = tail + (not reducer.queued[vertex])
    reducer.queued[vertex] = True
    return 10 + len(around)


@part
def set_weight(reducer: Reducer, vertex: int, weight: float) -> None:
    """Change a weight, on the trail."""
    count = reducer.counts[CHANGES]
    reducer.changed[count], reducer.old_weights[count] = vertex, reducer.weights[vertex]
    reducer.counts[CHANGES] = count + 1
    reducer.weights[vertex] = weight


@part
def undo(reducer: Reducer, changes: int, taken: int) -> None:
    """Go back to a fully reduced state, known by its counts of changes and of taken vertices."""
    counts = reducer.counts
    for position in range(counts[HEAD], counts[TAIL]):
        reducer.queued[reducer.queue[position & (len(reducer.queue) - 1)]] = False
    for change in range(counts[CHANGES] - 1, changes - 1, -1):
        reducer.weights[reducer.changed[change]] = reducer.old_weights[change]
        reducer.queued[reducer.changed[change]] = False
    counts[HEAD], counts[CHANGES], counts[TAKEN] = counts[TAIL], changes, taken


@thin_kernel
def secured_weight(reducer: Reducer) -> float:
    """What the optimum of the loaded graph has over the optimum of the live vertices."""
    return float(reducer.secured[reducer.counts[TAKEN]])


@bare_kernel
def lift(reducer: Reducer, selected: Bools) -> None:
    """Extend an independent set of live vertices by the taken ones that fit, latest first."""
    for position in range(reducer.counts[TAKEN] - 1, -1, -1):
        select_if_free(reducer.graph, reducer.taken[position], selected)


@part
def select_if_free(graph: Graph, vertex: int, selected: Bools) -> None:
    """Select a vertex unless a neighbour is selected."""
    is_blocked = False
    for other in neighbours(graph, vertex):
        is_blocked |= selected[other]
    selected[vertex] = not is_blocked


@part
def _bit(vertex: int) -> int:
    return 1 << (vertex & 63)
