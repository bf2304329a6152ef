"""Slotted CSMA with binary exponential backoff: what a network does with no schedule at all.

A slot starts with a contention period, which costs no time here. Each link with data draws a place
in it, and sends unless a conflicting link started earlier. Sensing is perfect, so only links that
draw the same place collide. Both simplifications favour CSMA.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Indices, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.problem import Policy, Problem
from airthrift.mesh.simulation.policies import CompiledPolicy
from airthrift.mesh.simulation.step import advance, uniform
from airthrift.mesh.simulation.world import Turn, World

MIN_EXPONENT, MAX_EXPONENT = 3, 5
"""802.15.4's default macMinBE and macMaxBE."""

_SILENT = -1


@dataclass(frozen=True)
class Csma:
    """The one scheduler that may choose conflicting links."""

    def start(self, problem: Problem, seed: int) -> Policy:
        count = len(problem.routes)
        contention = _Contention(
            problem.conflicts.indptr,
            problem.conflicts.indices,
            np.full(count, MIN_EXPONENT),
            np.zeros(count, np.int64),
            np.zeros(1, np.int64),
            int(np.random.default_rng([seed, 2]).integers(2**62)),
        )
        return CompiledPolicy(contention, _choose, _run)


class _Contention(NamedTuple):
    indptr: Indices
    indices: Indices
    exponent: Integers
    place: Integers
    turns: Integers
    seed: int


@bare_kernel
def _choose(contention: _Contention, turn: Turn) -> None:
    place, exponent = contention.place, contention.exponent
    contention.turns[0] += 1
    for link in range(len(place)):
        turn.selected[link], place[link] = False, _SILENT
        if turn.weight[link] > 0:
            place[link] = uniform(contention.seed, contention.turns[0], link) * 2 ** exponent[link]
    for now in range(2**MAX_EXPONENT):
        for link in range(len(place)):
            if place[link] == now:
                turn.selected[link] = not _is_heard(contention, turn, link, now - 1)
    for link in range(len(place)):
        if turn.selected[link]:
            has_collided = _is_heard(contention, turn, link, place[link])
            exponent[link] = min(exponent[link] + 1, MAX_EXPONENT) if has_collided else MIN_EXPONENT


@part
def _is_heard(contention: _Contention, turn: Turn, link: int, until: int) -> bool:
    """Whether a conflicting link has started by the place ``until``."""
    is_heard = False
    for edge in range(contention.indptr[link], contention.indptr[link + 1]):
        other = contention.indices[edge]
        is_heard |= turn.selected[other] and contention.place[other] <= until
    return is_heard


@bare_kernel
def _run(contention: _Contention, world: World) -> int:
    while advance(world):
        _choose(contention, world.turn)
    return 0
