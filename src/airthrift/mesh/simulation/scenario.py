"""A network under given conditions, ready to be run with any scheduler."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from airthrift.arrays import Floats
from airthrift.errors import InputError
from airthrift.mesh.problem import Problem, Scheduler
from airthrift.mesh.simulation.capacity import Capacity, sustainable_rate
from airthrift.mesh.simulation.channel import capacity_levels, delivery_table
from airthrift.mesh.simulation.conditions import Conditions
from airthrift.mesh.simulation.outcome import Outcome
from airthrift.mesh.simulation.policies import drive
from airthrift.mesh.simulation.traffic import Source, relative_rates, traffic_source
from airthrift.mesh.simulation.world import World, new_world, with_arrivals
from airthrift.progress import Progress, silent

MAX_QUEUED_PACKETS = 100_000_000
_LINK_SLOTS_A_BLOCK = 2_000_000


@dataclass(frozen=True, eq=False)
class Scenario:
    """Runs with equal seeds have the same arrivals, fading and losses, whatever the scheduler."""

    problem: Problem
    conditions: Conditions
    levels: Floats
    delivery: Floats
    relative_rates: Floats
    capacity: Capacity

    @classmethod
    def of(cls, problem: Problem, conditions: Conditions, seed: int = 0) -> Self:
        """Find what load 1 is. The seed draws the nodes' mean rates under the paper's traffic."""
        rates = relative_rates(problem, conditions.traffic, np.random.default_rng([seed, 1]))
        if not rates.any():
            raise InputError(f"{problem.network.name}: no node with traffic has a route to a sink")
        levels, delivery = capacity_levels(problem, conditions.fading), delivery_table(problem)
        service = levels.mean(axis=1) * delivery.mean(axis=(0, 1))
        capacity = sustainable_rate(problem, rates, service)
        return cls(problem, conditions, levels, delivery, rates, capacity)

    @property
    def rates(self) -> Floats:
        """The packets a slot that start on each link."""
        return self.conditions.load * self.capacity.rate * self.relative_rates

    def source(self, seed: int) -> Source:
        """The arrivals of one run."""
        return traffic_source(self.conditions.traffic, self.rates, np.random.default_rng(seed))

    def world(self, seed: int) -> World:
        """The empty queues that one run starts with."""
        return new_world(self.problem, self.conditions, self.levels, self.delivery, seed)

    def loaded_world(self, seed: int) -> World:
        """A world with the arrivals of a whole short run, for a loop of one's own."""
        slots = self.conditions.slots
        return with_arrivals(self.world(seed), self.source(seed)(0, slots), slots)

    def run(self, scheduler: Scheduler, seed: int = 0, progress: Progress = silent) -> Outcome:
        """Simulate from empty queues."""
        loop = partial(drive, scheduler.start(self.problem, seed))
        return run_in_blocks(self.world(seed), self.source(seed), self.rates.sum(), loop, progress)


def run_in_blocks(
    world: World,
    source: Source,
    packets_a_slot: float,
    loop: Callable[[World], int],
    progress: Progress,
) -> Outcome:
    """Draw arrivals a block of slots at a time, so that memory does not grow with the run."""
    slots, unproved = int(world.run[0]["slots"]), 0
    block = max(1, int(_LINK_SLOTS_A_BLOCK / max(len(world.links), packets_a_slot)))
    for start in range(0, slots, block):
        if world.run[0]["backlog"] + packets_a_slot > MAX_QUEUED_PACKETS:
            raise InputError(
                f"over {MAX_QUEUED_PACKETS:,} packets are queued; lower the load or the buffer"
            )
        progress("simulating", start / slots)
        stop = min(start + block, slots)
        world = with_arrivals(world, source(start, stop), stop)
        unproved += loop(world)
    return Outcome.of(world, unproved)
