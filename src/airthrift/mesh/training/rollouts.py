"""What one different decision would have cost, measured in the simulator.

An episode is run once and recorded. It is then run again, and now and then the scores are
jittered. Where that changes the choice, a copy of the world takes the other choice and goes on
under the same arrivals and losses, until its queues equal the recorded ones again. The difference
in backlog is that decision's advantage, with far less noise than a whole episode's delay has.
"""

import math
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.compiled import bare_kernel, inline, part
from airthrift.mesh.learned.slot_rule import TERMS, Rule, answer
from airthrift.mesh.simulation import Scenario
from airthrift.mesh.simulation.radios import spare_radios
from airthrift.mesh.simulation.step import advance, uniform
from airthrift.mesh.simulation.world import NONE, World
from airthrift.mesh.solvers.greedy import local_greedy

_HORIZON_SLOTS = 500
_DISCOUNT = 0.997
"""Wasted airtime is paid for until the queues next empty, so both have to reach far."""

_JITTER = 0.8
_SPACING_SLOTS, _LINKS_A_SPACING = 10, 250
"""Neighbouring turns teach much the same. More links or channels make each rollout cost more."""


class Episode(NamedTuple):
    """The relative slope of the cost in each coefficient, and two means over the slots."""

    slope: Floats
    backlog: float
    overdue: float
    """Queues whose first packet is older than the given age."""


class _Record(NamedTuple):
    overdue_age: int
    overdue_price: float
    cost: Floats
    digest: Integers
    """Stands for all the queue lengths in a slot."""


class _Fork(NamedTuple):
    world: World
    rule: Rule
    source: tuple[Integers, ...]
    target: tuple[Integers, ...]
    jitter: Floats


def probe(
    scenario: Scenario, rule: Rule, overdue_age: int, overdue_price: float, seed: int
) -> Episode:
    """A slot costs its backlog, plus ``overdue_price`` for each overdue queue."""
    slots = scenario.conditions.slots
    first, second, copy = (scenario.loaded_world(seed) for _ in range(3))
    record = _Record(overdue_age, overdue_price, np.zeros(slots), np.zeros(slots, np.int64))
    backlog, overdue = _record(rule, first, record)
    spare = rule._replace(terms=rule.terms.copy(), bids=rule.bids.copy())
    slope = np.zeros_like(rule.coefficients)
    _branch(
        rule,
        second,
        record,
        _Fork(copy, spare, _words(second), _words(copy), np.zeros(len(slope))),
        slope,
    )
    return Episode(slope / max(backlog, 1), backlog / slots, overdue / slots)


def _words(world: World) -> tuple[Integers, ...]:
    """All that decides how a world goes on, as views of one type, which a kernel can copy."""
    arrays = (*world.turn[:4], world.run, world.links, world.nodes, world.packets, world.sending)
    return tuple(array.view(np.int32) for array in arrays)


@bare_kernel
def _record(rule: Rule, world: World, record: _Record) -> tuple[int, int]:
    run, backlog, all_overdue = world.run[0], 0, 0
    while advance(world):
        if run["channel"] == 0:
            overdue, record.digest[run["slot"]] = _survey(world, record.overdue_age)
            record.cost[run["slot"]] = run["backlog"] + record.overdue_price * overdue
            backlog, all_overdue = backlog + run["backlog"], all_overdue + overdue
        answer(rule, world)
    return backlog, all_overdue


@bare_kernel
def _branch(rule: Rule, world: World, record: _Record, fork: _Fork, slope: Floats) -> None:
    run, selected = world.run[0], world.turn.selected
    spacing = _SPACING_SLOTS * run["channels"] * (1 + len(selected) // _LINKS_A_SPACING)
    while advance(world) and run["slot"] < run["slots"] - _HORIZON_SLOTS:
        answer(rule, world)
        if run["slot"] % spacing == 0 and _choose_otherwise(rule, world, fork):
            extra_cost = _roll_out(fork, record)
            for link in range(len(selected)):
                for term in range(TERMS if fork.jitter[link] else 0):
                    slope[link, term] += extra_cost * fork.jitter[link] * rule.terms[link, term]


@inline
def _choose_otherwise(rule: Rule, world: World, fork: _Fork) -> bool:
    """Make the fork's choice from jittered scores, and return whether it differs.

    The jitter is then kept only on the links that changed, less its mean over them.
    """
    run, selected, other = world.run[0], world.turn.selected, fork.world.turn.selected
    for link in range(len(selected)):
        if rule.bids[link] > 0:
            chance = uniform(-1 - run["seed"] - run["channel"], run["slot"], link) + 1e-17
            fork.jitter[link] = _JITTER * math.log(chance / (1 - chance))
            rule.bids[link] *= math.exp(fork.jitter[link])
    local_greedy(rule.decoder, rule.bids, other)
    spare_radios(world, other, rule.bids)
    changes, total = 0, 0.0
    for link in range(len(selected)):
        if other[link] != selected[link]:
            changes, total = changes + 1, total + fork.jitter[link]
    for link in range(len(selected)):
        is_changed = other[link] != selected[link]
        fork.jitter[link] = fork.jitter[link] - total / changes if is_changed else 0.0
    return changes > 0


@bare_kernel
def _roll_out(fork: _Fork, record: _Record) -> float:
    """The discounted cost, beyond the recorded one, of going on from the fork's own choice."""
    for array in range(len(fork.source)):
        source, target = fork.source[array], fork.target[array]
        for word in range(len(source)):
            target[word] = source[word]
    world, run = fork.world, fork.world.run[0]
    slot, extra_cost, discount = run["slot"], 0.0, 1.0
    horizon = slot + _HORIZON_SLOTS
    while slot < horizon and advance(world):
        while slot < run["slot"]:  # an empty network skips its turns
            slot, discount = slot + 1, discount * _DISCOUNT
            extra_cost -= discount * record.cost[slot]
        if run["channel"] == 0:
            overdue, digest = _survey(world, record.overdue_age)
            extra_cost += discount * (run["backlog"] + record.overdue_price * overdue)
            if digest == record.digest[slot]:
                break
        answer(fork.rule, world)
    return extra_cost


@part
def _survey(world: World, overdue_age: int) -> tuple[int, int]:
    """The number of overdue queues, and a digest of all the queue lengths."""
    overdue = digest = 0
    born_before = world.run[0]["slot"] - overdue_age
    for link in range(len(world.links)):
        first = world.links[link]["first"]
        if first != NONE:
            overdue += world.packets[first]["born"] < born_before
            digest = (digest * 1_000_003 + link) * 1_000_003 + world.turn.queue[link]
    return overdue, digest
