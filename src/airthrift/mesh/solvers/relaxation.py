"""The linear relaxation with clique constraints, which bounds wireless graphs to within about 1%.

Each clique has a price, and a vertex's *profit* is its weight less the prices of its cliques.
Whatever the prices, no independent set outweighs all prices plus all positive profits. A proximal
method of multipliers lowers that sum, clique by clique, and adds the cliques that it violates.
"""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.solvers.cliques import MEMBERS, Grower, grow, grower_for, plant
from airthrift.mesh.solvers.graph import Graph, Unsigned
from airthrift.mesh.solvers.words import ZERO, scramble

_SWEEPS = 10
_STIFFNESS = 0.6
"""The proximal coefficient, as a share of the mean weight."""
_MIN_STIFFNESS = 1e-300
_MIN_VIOLATION = 0.01
_MAX_SAVED_ENTRIES = 1 << 24


class Prices(NamedTuple):
    """Priced cliques and a fractional set. Row 0 is in use; the others are saved copies."""

    members: Unsigned
    starts: Unsigned
    prices: Floats
    fractions: Floats
    sizes: Integers
    """The number of cliques in each row."""


class Relaxation(NamedTuple):
    """The relaxation of the live vertices of a graph."""

    rows: Prices
    grower: Grower
    profits: Floats
    demands: Floats
    """A vertex's fraction plus its profit over the stiffness: its next fraction, unclipped."""
    known: Integers
    """Hashes of the cliques in use, so that few are added twice."""


def relaxation_for(graph: Graph) -> Relaxation:
    """Allocate a relaxation."""
    size = len(graph.indptr) - 1
    cliques = 8 * size + 1
    entries = 4 * len(graph.indices) + 1
    rows = min(max(_MAX_SAVED_ENTRIES // (entries + cliques), 2), 64)
    return Relaxation(
        Prices(
            members=np.empty((rows, entries), np.uint32),
            starts=np.empty((rows, cliques + 1), np.uint32),
            prices=np.empty((rows, cliques)),
            fractions=np.empty((rows, size)),
            sizes=np.zeros(rows, np.int64),
        ),
        grower_for(graph),
        profits=np.empty(size),
        demands=np.empty(size),
        known=np.empty(16 << size.bit_length(), np.int64),
    )


@part
def reset(relaxation: Relaxation, first: int, last: int) -> None:
    """Forget all cliques, to start on another range of vertices."""
    relaxation.rows.sizes[0] = relaxation.rows.starts[0, 0] = 0
    for vertex in range(first, last):
        relaxation.rows.fractions[0, vertex] = 0.0
        relaxation.grower.seen_from[vertex] = vertex


@part
def save(rows: Prices, depth: int, first: int, last: int) -> None:
    """Keep a copy for a depth of the search. Depths may share a row, as any prices are valid."""
    _copy_row(rows, ZERO, 1 + depth % (len(rows.sizes) - 1), first, last)


@part
def restore(rows: Prices, depth: int, first: int, last: int) -> None:
    """Go back to the copy that ``save`` kept."""
    _copy_row(rows, 1 + depth % (len(rows.sizes) - 1), ZERO, first, last)


@bare_kernel
def _copy_row(rows: Prices, source: int, target: int, first: int, last: int) -> None:
    rows.sizes[target] = cliques = rows.sizes[source]
    rows.starts[target, 0] = 0
    for place in range(rows.starts[source, cliques]):
        rows.members[target, place] = rows.members[source, place]
    for clique in range(cliques):
        rows.starts[target, clique + 1] = rows.starts[source, clique + 1]
        rows.prices[target, clique] = rows.prices[source, clique]
    for vertex in range(first, last):
        rows.fractions[target, vertex] = rows.fractions[source, vertex]


@bare_kernel
def tighten(relaxation: Relaxation, weights: Floats, live: Unsigned) -> tuple[float, int]:
    """Improve the prices for a while. Return the bound on the live vertices, and the steps."""
    rows, profits, demands = relaxation.rows, relaxation.profits, relaxation.demands
    fractions, stiffness = rows.fractions[0], _MIN_STIFFNESS
    for vertex in live:
        profits[vertex] = weights[vertex]
        stiffness += _STIFFNESS * weights[vertex] / len(live)
    known = relaxation.known[: 16 * len(live)]
    _drop_idle_cliques(relaxation, weights, known)
    for vertex in live:
        demands[vertex] = fractions[vertex] + profits[vertex] / stiffness
    steps = _add_violated_cliques(relaxation, weights, live, known, stiffness)
    for _ in range(_SWEEPS):
        for clique in range(rows.sizes[0]):
            _reprice(relaxation, clique, stiffness)
        for vertex in live:
            change = min(max(demands[vertex], 0.0), 1.0) - fractions[vertex]
            fractions[vertex] += change
            demands[vertex] += change
    steps += _SWEEPS * (10 * rows.sizes[0] + rows.starts[0, rows.sizes[0]] + len(live))
    return _bound(relaxation, weights, live), steps


@part
def _bound(relaxation: Relaxation, weights: Floats, live: Unsigned) -> float:
    """Work out profits and bound from the prices alone, so that no drift can enter a proof."""
    rows, bound = relaxation.rows, 0.0
    for vertex in live:
        relaxation.profits[vertex] = weights[vertex]
    for clique in range(rows.sizes[0]):
        bound += rows.prices[0, clique]
        for vertex in rows.members[0, rows.starts[0, clique] : rows.starts[0, clique + 1]]:
            relaxation.profits[vertex] -= rows.prices[0, clique]
    for vertex in live:
        bound += max(relaxation.profits[vertex], 0.0)
    return bound


@part
def _drop_idle_cliques(relaxation: Relaxation, weights: Floats, known: Integers) -> None:
    """Keep the live members of the cliques that have a price, and charge it to their profits."""
    rows, members = relaxation.rows, relaxation.rows.members[0]
    known[:] = 0
    kept = end = stop = 0
    for clique in range(rows.sizes[0]):
        price, begin = rows.prices[0, clique], end
        start, stop = stop, rows.starts[0, clique + 1]
        if price > 0:
            for vertex in members[start:stop]:
                members[end] = vertex
                end += weights[vertex] > 0
        if end - begin < 2:
            end = begin
            continue
        for vertex in members[begin:end]:
            relaxation.profits[vertex] -= price
        _is_new(known, members[begin:end])
        rows.prices[0, kept], rows.starts[0, kept + 1] = price, end
        kept += 1
    rows.sizes[0] = kept


@part
def _add_violated_cliques(
    relaxation: Relaxation, weights: Floats, live: Unsigned, known: Integers, stiffness: float
) -> int:
    rows, grower, demands, steps = relaxation.rows, relaxation.grower, relaxation.demands, 0
    for seed in live:
        if demands[seed] <= _MIN_VIOLATION:
            continue
        plant(grower, seed, weights)
        steps += grow(grower, demands, 0.0)
        total = 0.0
        for vertex in grower.members[: grower.counts[MEMBERS]]:
            total += demands[vertex]
        if total < 1 + _MIN_VIOLATION:
            continue
        steps += grow(grower, demands, -np.inf)
        members, clique = grower.members[: grower.counts[MEMBERS]], rows.sizes[0]
        start = rows.starts[0, clique]
        has_room = clique < rows.prices.shape[1] and start + len(members) <= rows.members.shape[1]
        if has_room and _is_new(known, members):
            for place in range(len(members)):
                rows.members[0, start + place] = members[place]
            rows.prices[0, clique], rows.starts[0, clique + 1] = 0.0, start + len(members)
            rows.sizes[0] += 1
            _reprice(relaxation, clique, stiffness)
    return steps


@part
def _is_new(known: Integers, members: Unsigned) -> bool:
    """Note a clique, and tell whether it was not noted before."""
    digest = np.int64(0)
    for vertex in members:
        digest ^= np.int64(scramble(scramble(vertex)))
    slot = digest % len(known)
    is_new = known[slot] != digest
    known[slot] = digest
    return bool(is_new)


@part
def _reprice(relaxation: Relaxation, clique: int, stiffness: float) -> None:
    """Take a Newton step towards the price at which the members' demands add up to 1."""
    rows, demands = relaxation.rows, relaxation.demands
    members = rows.members[0, rows.starts[0, clique] : rows.starts[0, clique + 1]]
    excess, active = -1.0, 0
    for vertex in members:
        excess += max(demands[vertex], 0.0)
        active += demands[vertex] > 0
    price = max(rows.prices[0, clique] + stiffness * excess / max(active, 1), 0.0)
    change = (price - rows.prices[0, clique]) / stiffness
    if change:
        rows.prices[0, clique] = price
        for vertex in members:
            demands[vertex] -= change
