"""Placing cells, slot after slot, the most urgent hop first.

A cell waits until the packets that it needs count as arrived at its sender, so that every packet
reaches a sink within the frame.
"""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.compiled import bare_kernel, kernel, part
from airthrift.mesh.problem import Policy, Problem, SlotState, ask
from airthrift.mesh.slotframe.demand import Demand, packets_needed


class Placement(NamedTuple):
    """The data slot (from 0) and channel offset of each cell, in the order of ``Demand``."""

    slot: Indices
    channel: Indices

    @property
    def data_slots(self) -> int:
        """The number of slots in use."""
        return int(self.slot.max(initial=-1)) + 1


class _Frame(NamedTuple):
    indptr: Indices
    indices: Indices
    tx: Indices
    rx: Indices
    next_hop: Indices
    arc: Integers  # the high-speed arc whose capacity a hop uses, or -1
    capacity: Floats
    own: Integers
    packets: Integers
    pace: Floats
    first_cell: Integers
    releases: Bools
    afterwards: Floats  # slots that the later hops need after a hop's last cell
    crowding_weight: float
    channels: int
    # The work that is left:
    placed: Integers
    arrived: Integers
    radio_left: Floats
    nearby_left: Integers
    waiting: Integers  # the hops that are ready for a cell, then unused space
    is_waiting: Bools
    # The present slot:
    taken_channels: Integers  # bit c is set where a conflicting hop has channel c
    radio_slot: Integers  # the last slot in which each radio was used
    arc_used: Integers
    crossing: Integers  # packets that will count as across when the slot ends
    # The result:
    slot: Indices
    channel: Indices


def place_cells(
    problem: Problem, demand: Demand, policy: Policy | None = None, crowding_weight: float = 0.5
) -> Placement:
    """Give every cell a slot and a channel.

    A hop is urgent by the work left at its two radios, on its later hops and, scaled by
    ``crowding_weight``, on the hops that it conflicts with. A ``policy`` has the first choice on
    each channel; whatever room it leaves is filled by urgency.
    """
    frame = _empty_frame(problem, demand, crowding_weight)
    ready = np.flatnonzero((demand.own > 0) & (demand.cells > 0))
    frame.waiting[: len(ready)], frame.is_waiting[ready] = ready, True
    if policy is None:
        _fill_frame(frame, len(ready))
    else:
        _fill_frame_by_policy(frame, len(ready), policy)
    return Placement(frame.slot, frame.channel)


def _empty_frame(problem: Problem, demand: Demand, crowding_weight: float) -> _Frame:
    routes, hops, graph = problem.routes, problem.routes.hops, problem.conflicts
    last_cells = np.where(hops.high, 1.0, demand.cells - (demand.packets - 1) * demand.pace)
    return _Frame(
        graph.indptr,
        graph.indices,
        hops.tx,
        hops.rx,
        routes.next_hop,
        arc=np.where(hops.high, np.unique(hops.keys, return_inverse=True)[1], -1),
        capacity=np.floor(hops.capacity),
        own=demand.own,
        packets=demand.packets,
        pace=demand.pace,
        first_cell=demand.first_cell,
        releases=demand.releases,
        afterwards=routes.sum_to_sink(last_cells) - last_cells,
        crowding_weight=crowding_weight / problem.channels,
        channels=problem.channels,
        placed=np.zeros(len(routes), np.int64),
        arrived=demand.own.copy(),
        radio_left=routes.radio_load(demand.cells, len(problem.network)),
        nearby_left=graph @ demand.cells + demand.cells,
        waiting=np.empty(len(routes), np.int64),
        is_waiting=np.zeros(len(routes), np.bool_),
        taken_channels=np.zeros(len(routes), np.int64),
        radio_slot=np.full(len(problem.network), -1),
        arc_used=np.zeros(len(routes), np.int64),
        crossing=np.zeros(len(routes), np.int64),
        slot=np.empty(len(demand.releases), np.int32),
        channel=np.empty(len(demand.releases), np.int32),
    )


@kernel
def _fill_frame(frame: _Frame, waiting: int) -> None:
    slot = 0
    while waiting:
        order, _ = _open_slot(frame, waiting)
        _place(frame, order, slot, (1 << frame.channels) - 1)
        waiting, slot = _close_slot(frame, order), slot + 1


def _fill_frame_by_policy(frame: _Frame, waiting: int, policy: Policy) -> None:
    slot, is_low = 0, frame.arc < 0
    while waiting:
        order, urgency = _open_slot(frame, waiting)
        weight = np.zeros(len(is_low))
        weight[order] = urgency
        queue = frame.is_waiting * (frame.arrived - frame.placed).clip(min=1)
        for channel in range(frame.channels):
            is_free = (frame.radio_slot[frame.tx] < slot) & (frame.radio_slot[frame.rx] < slot)
            capacity = np.minimum(frame.capacity, frame.packets)
            chosen = ask(policy, SlotState(slot, queue, capacity, weight * (is_free & is_low)))
            _place(frame, order[chosen[order]], slot, 1 << channel)
        _place(frame, order, slot, (1 << frame.channels) - 1)
        waiting, slot = _close_slot(frame, order), slot + 1


@kernel
def _open_slot(frame: _Frame, waiting: int) -> tuple[Integers, Floats]:
    """The waiting hops and their urgencies, the most urgent first."""
    slack = np.empty(waiting)
    for position in range(waiting):
        hop = frame.waiting[position]
        frame.taken_channels[hop] = 0
        slack[position] = -frame.afterwards[hop] - frame.crowding_weight * frame.nearby_left[hop]
        if frame.arc[hop] >= 0:
            frame.arc_used[frame.arc[hop]] = 0
        else:
            slack[position] -= frame.radio_left[frame.tx[hop]] + frame.radio_left[frame.rx[hop]]
    rank = np.argsort(slack, kind="mergesort")
    order, urgency = np.empty(waiting, np.int64), np.empty(waiting)
    for position in range(waiting):
        order[position], urgency[position] = frame.waiting[rank[position]], -slack[rank[position]]
    return order, urgency


@bare_kernel
def _place(frame: _Frame, order: Integers, slot: int, offered_channels: int) -> None:
    """Give each hop in turn the lowest channel that is free for it, if there is one."""
    for hop in order:
        arc, tx, rx = frame.arc[hop], frame.tx[hop], frame.rx[hop]
        if arc >= 0:
            while frame.arc_used[arc] < frame.capacity[hop] and _is_ready(frame, hop):
                frame.arc_used[arc] += 1
                _add_cell(frame, hop, slot, 0)
            continue
        free = offered_channels & ~frame.taken_channels[hop]
        if not free or frame.radio_slot[tx] == slot or frame.radio_slot[rx] == slot:
            continue
        channel = 0
        while not free >> channel & 1:
            channel += 1
        _add_cell(frame, hop, slot, channel)
        frame.radio_slot[tx] = frame.radio_slot[rx] = slot
        frame.radio_left[tx] -= 1
        frame.radio_left[rx] -= 1
        frame.nearby_left[hop] -= 1
        for edge in range(frame.indptr[hop], frame.indptr[hop + 1]):
            frame.taken_channels[frame.indices[edge]] |= 1 << channel
            frame.nearby_left[frame.indices[edge]] -= 1


@bare_kernel
def _close_slot(frame: _Frame, order: Integers) -> int:
    """Hand this slot's packets to their next hops, and return how many hops now wait."""
    for hop in order:
        if frame.next_hop[hop] >= 0:
            frame.arrived[frame.next_hop[hop]] += frame.crossing[hop]
        frame.crossing[hop], frame.is_waiting[hop] = 0, False
    waiting = 0
    for sender in order:
        for onward in range(2):
            hop = frame.next_hop[sender] if onward else sender
            if hop >= 0 and not frame.is_waiting[hop] and _is_ready(frame, hop):
                frame.waiting[waiting], frame.is_waiting[hop] = hop, True
                waiting += 1
    return waiting


@part
def _is_ready(frame: _Frame, hop: int) -> bool:
    placed = frame.placed[hop]
    is_open = frame.first_cell[hop] + placed < frame.first_cell[hop + 1]
    needed = packets_needed(placed, frame.own[hop], frame.packets[hop], frame.pace[hop])
    return bool(is_open & (frame.arrived[hop] >= needed))


@part
def _add_cell(frame: _Frame, hop: int, slot: int, channel: int) -> None:
    cell = frame.first_cell[hop] + frame.placed[hop]
    frame.slot[cell], frame.channel[cell] = slot, channel
    frame.placed[hop] += 1
    frame.crossing[hop] += frame.releases[cell]
