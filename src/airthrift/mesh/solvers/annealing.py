"""Simulated annealing on ejection chains, in short rounds that each improve the best set.

Two independent sets differ in separate patches, and the better can be kept in each patch. So a
round need not win everywhere at once, which on a large graph it never would.
"""

from typing import NamedTuple

import numpy as np

from airthrift.compiled import Bools, Floats, Integers
from airthrift.mesh.solvers.chains import Walker, try_chain, walker_for
from airthrift.mesh.solvers.graph import (
    UNLIMITED,
    Graph,
    Unsigned,
    entry,
    neighbours,
    part,
    scramble,
    unsigned,
)

CURSOR, DRAWS, SINCE_MOVE = range(3)

ROUND_STEPS = 700
"""The length of a full round, for each vertex."""

# All are shares of the weights at stake in a move, so that a graph may mix scales.
_HOT, _COLD = 0.2, 0.02
_FIRST_LOSS = 0.5
_MAX_DEFICIT = 1.3
_ROUNDING = 1e-13

_BLOCK, _OFFSETS = 64, 2048
_LUCK = np.random.default_rng(0).exponential(size=_OFFSETS + 2 * _BLOCK)
"""Each block of vertices reads a random stretch, which is cheaper than drawing a number each."""


class Annealer(NamedTuple):
    """A walker and the best set so far. Each call says how many of the vertices are in use."""

    walker: Walker
    best: Bools
    patch: Unsigned
    counts: Integers


def annealer_for(graph: Graph, weights: Floats, seed: int) -> Annealer:
    """Allocate an annealer whose best set is empty."""
    return Annealer(
        walker_for(graph, weights),
        best=np.zeros(len(weights), np.bool_),
        patch=unsigned(len(weights)),
        counts=np.array([0, seed % 2**30 << 32, 0], np.int64),
    )


@entry
def anneal(annealer: Annealer, size: int, steps: int) -> None:
    """Run whole rounds, at least one, of about so many steps in all."""
    rounds = max(steps // (ROUND_STEPS * size), 1)
    for _ in range(rounds):
        start_round(annealer, size)
        quench(annealer, size, UNLIMITED)
        cool(annealer, size, starting_heat(size, steps), 0.0, steps // rounds)
        quench(annealer, size, UNLIMITED)
        merge(annealer, 0, size)


@entry
def starting_heat(size: int, steps: float) -> float:
    """From 0 to 1: a round that is cut short has no time to cool down from full heat."""
    return min(steps / (ROUND_STEPS * size), 1.0)


@entry
def start_round(annealer: Annealer, size: int) -> None:
    """Empty the walker's set, and pick a random vertex to sweep from."""
    walker = annealer.walker
    for vertex in range(size):
        walker.selected[vertex] = False
        walker.gains[vertex] = walker.weights[vertex] if walker.weights[vertex] > 0 else -np.inf
    annealer.counts[CURSOR], annealer.counts[SINCE_MOVE] = _draw(annealer) % size, 0


@entry
def cool(annealer: Annealer, size: int, heat: float, final_heat: float, steps: int) -> int:
    """Try chains while the heat falls, and return the steps left, which are none or fewer."""
    left = steps
    while left > 0:
        now = final_heat + (heat - final_heat) * left / steps
        left -= _sweep_block(annealer, size, _COLD + (_HOT - _COLD) * now)
    annealer.counts[SINCE_MOVE] = 0
    return left


@entry
def quench(annealer: Annealer, size: int, steps: int) -> int:
    """Make single swaps that gain until none is left. Return the steps left: positive if so."""
    while annealer.counts[SINCE_MOVE] < size and steps > 0:
        steps -= _sweep_block(annealer, size, 0.0)
    return steps


@entry
def _sweep_block(annealer: Annealer, size: int, temperature: float) -> int:
    walker, counts = annealer.walker, annealer.counts
    first = counts[CURSOR]
    gains = walker.gains[first : min(first + _BLOCK, size)]
    weights, luck, steps = walker.weights[first:], _LUCK[_draw(annealer) % _OFFSETS :], 0
    first_loss, max_deficit = (_FIRST_LOSS, _MAX_DEFICIT) if temperature else (0.0, 0.0)
    for place in range(len(gains)):
        if gains[place] > (_ROUNDING - first_loss * luck[place]) * weights[place]:
            at_stake = weights[place] - min(gains[place], 0.0)
            min_gain = -temperature * luck[_BLOCK + place] * at_stake
            steps += try_chain(walker, first + place, max_deficit * at_stake, min_gain)
    counts[CURSOR] = (first + len(gains)) % size
    counts[SINCE_MOVE] = 0 if steps else counts[SINCE_MOVE] + len(gains)
    return 10 + len(gains) + steps


@part
def _draw(annealer: Annealer) -> int:
    """The next 32 random bits."""
    annealer.counts[DRAWS] += 1
    return int(np.uint32(scramble(scramble(annealer.counts[DRAWS]))))


@entry
def merge(annealer: Annealer, first: int, last: int) -> float:
    """Let the best set adopt each patch where the current one is heavier, and return its weight.

    The current set is used up.
    """
    walker, best, patch = annealer.walker, annealer.best, annealer.patch
    current = walker.selected
    for seed in range(first, last):
        if best[seed] == current[seed]:
            continue
        patch[0], current[seed] = seed, best[seed]
        done, found, gain = 0, 1, 0.0
        while done < found:
            vertex = patch[done]
            done += 1
            gain += -walker.weights[vertex] if best[vertex] else walker.weights[vertex]
            for other in neighbours(walker.graph, vertex):
                if best[other] != current[other]:
                    patch[found], current[other] = other, best[other]
                    found += 1
        if gain >= 0:
            for vertex in patch[:found]:
                best[vertex] = current[vertex] = not best[vertex]
    weight = 0.0
    for vertex in range(first, last):
        weight += walker.weights[vertex] * best[vertex]
    return weight
