"""The two loops around the step: a compiled one, and one in Python for any policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from airthrift.arrays import Bools, Floats, Integers
from airthrift.mesh.problem import Policy, SlotState, ask
from airthrift.mesh.simulation.radios import spare_radios
from airthrift.mesh.simulation.step import advance
from airthrift.mesh.simulation.world import Turn, World

Memory = TypeVar("Memory")


@dataclass(frozen=True, eq=False)
class SimulatedState(SlotState):
    """A slot's state, with what only the simulator knows."""

    health: Floats
    """Each link's delivery in the present window of a trace, over its mean; otherwise 1."""
    world: World


def sparing(state: SlotState, selected: Bools, ranks: Floats) -> Integers:
    """The selected links, less any that a simulated slot had better put off to another channel."""
    if isinstance(state, SimulatedState):
        spare_radios(state.world, selected, ranks)
    return np.flatnonzero(selected)


@dataclass(frozen=True)
class CompiledPolicy(Generic[Memory]):
    """A policy whose choice is a kernel, so that a whole run can stay in compiled code."""

    memory: Memory
    choose: Callable[[Memory, Turn], object]
    """Fills ``turn.selected``."""
    loop: Callable[[Memory, World], int]
    """``while advance(world): choose(memory, world.turn)``, spelled out because Numba cannot cache
    a kernel that is given another. Returns how many choices ran out of their budget of work."""
    ranks: Callable[[Turn], Floats] | None = None
    """The priorities behind a choice, if ``loop`` spares radios by them."""

    def __call__(self, state: SlotState) -> Integers:
        health = state.health if isinstance(state, SimulatedState) else np.ones(len(state.queue))
        turn = Turn(
            np.array(state.queue, np.int64),
            np.array(state.capacity, np.float64),
            np.array(state.weight, np.float64),
            health,
            np.zeros(len(state.weight), np.bool_),
        )
        self.choose(self.memory, turn)
        if self.ranks is None:
            return np.flatnonzero(turn.selected)
        return sparing(state, turn.selected, self.ranks(turn))


def drive(policy: Policy, world: World) -> int:
    """Run until the world's stop, and return how many choices ran out of their budget of work."""
    if isinstance(policy, CompiledPolicy):
        return policy.loop(policy.memory, world)
    queue, capacity, weight, health, selected = world.turn
    while advance(world):
        # Copies, since a policy may keep or change what it is given.
        copies = queue.copy(), capacity.copy(), weight.copy(), health.copy()
        state = SimulatedState(int(world.run[0]["slot"]), *copies, world)
        selected[:] = ask(policy, state)
    return 0
