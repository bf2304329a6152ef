"""Simulated annealing on ejection chains, in short rounds that each improve the best set.

Two independent sets differ in separate patches, and the better can be kept in each patch. So a
round need not win everywhere at once, which on a large graph it never would.
"""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Bools, Floats, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.solvers.chains import Walker, try_chain, walker_for
from airthrift.mesh.solvers.graph import Graph, Unsigned, neighbours, unsigned
from airthrift.mesh.solvers.words import UNLIMITED, ZERO, scramble

DRAWS, ROUND, CURSOR, SINCE_MOVE = range(4)

ROUND_STEPS = 700
"""The length of a full round, for each vertex."""

# These are shares of the weights at stake in a move, so that a graph may mix scales.
_HOT, _COLD = 0.2, 0.02
_FIRST_LOSS = 0.45
"""The mean of the highest loss at which a chain is begun."""
_MAX_DEFICIT = 1.3

_LAST_REACH = 0.35
"""Towards the end of a round, first loss and deficit fall to this share."""
_BOLDNESS = (1.0, 1.0, 2.0, 1.0, 3.0, 2.0, 4.0)
"""Successive rounds scale heat and first loss so: mild suits geometric graphs, bold random ones."""
_ROUNDING = 1e-13
"""A smaller gain may be rounding error, on which two equal vertices could swap for ever."""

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
        counts=np.array([seed % 2**30 << 32, 0, 0, 0], np.int64),
    )


@bare_kernel
def anneal(annealer: Annealer, size: int, steps: int) -> None:
    """Run rounds, at least one, of about so many steps in all."""
    annealer.counts[ROUND] = 0
    rounds = max(steps // (ROUND_STEPS * size), 1)
    for _ in range(rounds):
        start_round(annealer, size)
        quench(annealer, size, UNLIMITED)
        cool(annealer, size, steps // rounds, steps // rounds)
        quench(annealer, size, UNLIMITED)
        merge(annealer, ZERO, size)


@bare_kernel
def start_round(annealer: Annealer, size: int) -> None:
    """Empty the walker's set, and pick a random vertex to sweep from."""
    walker = annealer.walker
    for vertex in range(size):
        walker.selected[vertex] = False
        walker.gains[vertex] = walker.weights[vertex] if walker.weights[vertex] > 0 else -np.inf
    annealer.counts[CURSOR], annealer.counts[SINCE_MOVE] = _draw(annealer) % size, 0
    annealer.counts[ROUND] += 1


@bare_kernel
def cool(annealer: Annealer, size: int, round_left: int, steps: int) -> int:
    """Spend some of the steps that a round has left on chains. Return what is left of those.

    All settings follow what the round has left, so one that is cut short goes for quick gains.
    """
    boldness, spent = _BOLDNESS[(annealer.counts[ROUND] - 1) % len(_BOLDNESS)], 0
    while spent < steps:
        heat = min((round_left - spent) / (ROUND_STEPS * size), 1.0)
        reach = min(_LAST_REACH + 2 * heat, 1.0)
        temperature = _COLD + (_HOT - _COLD) * heat * boldness
        first_loss = _FIRST_LOSS * reach * boldness
        spent += _sweep_block(annealer, size, temperature, first_loss, _MAX_DEFICIT * reach)
    annealer.counts[SINCE_MOVE] = 0
    return steps - spent


@bare_kernel
def quench(annealer: Annealer, size: int, steps: int) -> int:
    """Make single swaps that gain until none is left. Return the steps left: positive if so."""
    while annealer.counts[SINCE_MOVE] < size and steps > 0:
        steps -= _sweep_block(annealer, size, 0.0, 0.0, 0.0)
    return steps


@bare_kernel
def _sweep_block(
    annealer: Annealer, size: int, temperature: float, first_loss: float, max_deficit: float
) -> int:
    walker, counts = annealer.walker, annealer.counts
    first = counts[CURSOR]
    gains = walker.gains[first : min(first + _BLOCK, size)]
    weights, luck, steps = walker.weights[first:], _LUCK[_draw(annealer) % _OFFSETS :], 0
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


@bare_kernel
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
