"""Running a saved plan: its cells, channel hopping and retry limit, over the network's losses."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Integers
from airthrift.compiled import bare_kernel
from airthrift.mesh.network import Network, usable_arcs
from airthrift.mesh.network.links import find_keys, link_keys
from airthrift.mesh.problem import Problem
from airthrift.mesh.routing import Routes
from airthrift.mesh.simulation.channel import capacity_levels, delivery_table
from airthrift.mesh.simulation.conditions import BUFFER_SLOTS, MAX_COUNT, MAX_SLOTS, Conditions
from airthrift.mesh.simulation.outcome import Outcome
from airthrift.mesh.simulation.scenario import run_in_blocks
from airthrift.mesh.simulation.step import close_slot, open_slot, put_on_air
from airthrift.mesh.simulation.traffic import frame_source
from airthrift.mesh.simulation.world import NONE, World, new_world
from airthrift.mesh.slotframe import Plan, verify
from airthrift.mesh.slotframe.plan import BEACON_BUFFERS
from airthrift.mesh.slotframe.verifier import frame_faults, require_valid
from airthrift.progress import Progress, silent

_FRAMES, _FEWEST_FRAMES, _CELL_BUDGET = 2_000, 10, 20_000_000
_ROUTABLE_PDR = 0.11


class _Frame(NamedTuple):
    first_use: Integers
    """Where each slot's entries start in the three arrays that follow."""
    hop: Integers
    channel: Integers
    cells: Integers
    drop_late: bool


def plan_conditions(plan: Plan) -> Conditions:
    """The plan's own retry limit and buffers, for a whole number of frames."""
    frames = min(_FRAMES, max(_FEWEST_FRAMES, _CELL_BUDGET // max(len(plan.cells), 1)))
    buffer = max(BUFFER_SLOTS, int(plan.hops.own.sum()))
    if plan.max_queue is not None:
        buffer = plan.max_queue - BEACON_BUFFERS
    slots = min(frames * plan.length, MAX_SLOTS)
    return Conditions(1.0, slots, "periodic", buffer, plan.max_attempts - 1)


def replay(
    network: Network,
    plan: Plan,
    conditions: Conditions,
    *,
    drop_late: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Outcome:
    """Each node makes its planned packets at the start of every frame.

    A packet that misses its frame stays queued, as on a mote, unless ``drop_late``.
    """
    problem = _problem(network, plan)
    levels, delivery = capacity_levels(problem, None), delivery_table(problem, plan.hopping)
    world = new_world(problem, conditions, levels, delivery, seed)
    world.run["deadline"] = plan.length
    # A plan limits the buffers of motes only; a node with an uplink collects for a whole frame.
    world.nodes["buffer"][problem.routes.hops.tx[plan.hops.high]] = MAX_COUNT
    source, loop = frame_source(plan.hops.own, plan.length), partial(_run, _frame(plan, drop_late))
    return run_in_blocks(world, source, plan.hops.own.sum() / plan.length, loop, progress)


def _problem(network: Network, plan: Plan) -> Problem:
    """The plan's routes on this network, where it may collide or meet links that have died."""
    revived = replace(network.links, pdr=network.links.pdr.clip(min=_ROUTABLE_PDR))
    arcs, hops = usable_arcs(replace(network, links=revived, trace=None)), plan.hops
    number = np.array([network.index.get(name, -1) for name in plan.ids])
    arc = find_keys(arcs.keys, link_keys(number[hops.tx], number[hops.rx], hops.high))
    if (arc < 0).any() or (number < 0).any() or frame_faults(plan):
        require_valid(verify(network, plan), "the plan")
    routes = Routes(arcs[arc], hops.next_hop, np.ones(len(hops)), network.numbers(plan.unreachable))
    return Problem(network, routes, plan.interference, plan.channels)


def _frame(plan: Plan, drop_late: bool) -> _Frame:
    cells = plan.cells
    keys = cells.slot.astype(np.int64) << 32 | cells.hop
    _, first, count = np.unique(keys, return_index=True, return_counts=True)
    first_use = np.searchsorted(cells.slot[first], np.arange(plan.length + 1))
    hop, channel = cells.hop[first].astype(np.int64), cells.channel[first].astype(np.int64)
    return _Frame(first_use, hop, channel, count, drop_late)


@bare_kernel
def _run(frame: _Frame, world: World) -> int:
    run, length = world.run[0], len(frame.first_use) - 1
    while run["slot"] < run["stop"]:
        open_slot(world)
        slot = run["slot"] % length
        for use in range(frame.first_use[slot], frame.first_use[slot + 1]):
            if world.turn.queue[frame.hop[use]] > 0:
                put_on_air(world, frame.hop[use], frame.channel[use], frame.cells[use])
        is_last = frame.drop_late and slot == length - 1
        run["wait_limit"] = 0 if is_last else NONE
        close_slot(world)
    return 0
