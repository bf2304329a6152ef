"""Placing cells around those of a previous plan.

Hops are mended from the far end of the routes inward. Each keeps the old cells that still come
after its packets and collide with nothing, and takes the earliest free places for the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.problem import Problem
from airthrift.mesh.slotframe.builder import Placement
from airthrift.mesh.slotframe.demand import Demand, packets_needed


class OldCells(NamedTuple):
    """Cells of a previous plan, by hop of the new routes. Those of one hop are in slot order."""

    hop: Integers
    slot: Indices
    channel: Indices

    @classmethod
    def placed(cls, demand: Demand, placement: Placement) -> "OldCells":
        """The cells of a placement."""
        return cls(np.repeat(np.arange(len(demand.cells)), demand.cells), *placement)

    def between(self, start: int, stop: int) -> "OldCells":
        """The cells in these slots, counted from ``start``."""
        inside = self.only((self.slot >= start) & (self.slot < stop))
        return inside._replace(slot=inside.slot - np.int32(start))

    def only(self, which: Bools | Integers) -> "OldCells":
        """Some of the cells."""
        return OldCells(self.hop[which], self.slot[which], self.channel[which])

    def joined(self, other: "OldCells") -> "OldCells":
        """These cells and others."""
        slot, channel = np.append(self.slot, other.slot), np.append(self.channel, other.channel)
        return OldCells(np.append(self.hop, other.hop), slot, channel)


class _Table(NamedTuple):
    """Each hop has the places from ``first`` on, of which ``filled`` hold a cell."""

    first: Integers
    filled: Integers
    slot: Indices
    channel: Indices
    indptr: Indices  # a hop's rivals: those that it conflicts, or shares a high-speed arc, with
    rivals: Indices
    tx: Indices
    rx: Indices
    capacity: Floats
    channels: int
    # Scratch space, by slot:
    radio_uses: Integers
    taken_channels: Integers


class _Flow(NamedTuple):
    """When packets reach each hop: ``arrived`` of them, at the places from ``first_packet`` on."""

    next_hop: Indices
    own: Integers
    packets: Integers
    pace: Floats
    first_cell: Integers
    releases: Bools
    first_packet: Integers
    arrived: Integers
    ready_slot: Integers


def mend(problem: Problem, demand: Demand, old: OldCells) -> Placement:
    """Give every cell a slot and a channel, reusing ``old`` ones where they are valid."""
    routes, table = problem.routes, _table(problem, demand, old)
    first_packet = np.append(0, np.cumsum(demand.packets))
    flow = _Flow(
        routes.next_hop,
        demand.own,
        demand.packets,
        demand.pace,
        demand.first_cell,
        demand.releases,
        first_packet,
        demand.own.copy(),
        np.zeros(first_packet[-1], np.int64),
    )
    inward = np.argsort(-routes.depth, kind="stable")
    for hops in np.split(inward, np.flatnonzero(np.diff(routes.depth[inward])) + 1):
        places, order = _sorted_places(flow.first_packet[hops], flow.packets[hops], flow.ready_slot)
        flow.ready_slot[places] = flow.ready_slot[order]
        _mend_hops(table, flow, hops)
        places, order = _sorted_places(table.first[hops], table.filled[hops], table.slot)
        table.slot[places], table.channel[places] = table.slot[order], table.channel[order]
        _hand_on(table, flow, hops)
    used = _places(table.first[:-1], demand.cells)
    return Placement(table.slot[used], table.channel[used])


def _places(first: Integers, count: Integers) -> Integers:
    """The ``count`` places from each ``first`` on."""
    offsets: Integers = np.repeat(first - (np.cumsum(count) - count), count)
    return offsets + np.arange(len(offsets))


def _sorted_places(
    first: Integers, count: Integers, slots: Indices | Integers
) -> tuple[Integers, Integers]:
    """The places of each hop, and the same in the order of their ``slots``."""
    places = _places(first, count)
    return places, places[np.argsort(np.repeat(first << 32, count) + slots[places], kind="stable")]


def _table(problem: Problem, demand: Demand, old: OldCells) -> _Table:
    hops, old = problem.routes.hops, old.only(np.argsort(old.hop, kind="stable"))
    count = np.bincount(old.hop, minlength=len(hops))
    first = np.append(0, np.cumsum(np.maximum(count, demand.cells)))
    slot, channel = np.zeros((2, first[-1]), np.int32)
    places = _places(first[:-1], count)
    slot[places], channel[places] = old.slot, old.channel
    high = np.flatnonzero(hops.high)
    arc = np.unique(hops.keys[high], return_inverse=True)[1]
    on_arc = sparse.csr_array((np.ones(len(high), np.bool_), (high, arc)), (len(hops),) * 2)
    rivals = problem.conflicts + on_arc @ on_arc.T
    # At worst every cell needs a slot of its own, after all the old ones.
    slots = int(old.slot.max(initial=0)) + len(demand.releases) + 2
    return _Table(
        first,
        count,
        slot,
        channel,
        rivals.indptr.astype(np.int32),
        rivals.indices.astype(np.int32),
        hops.tx,
        hops.rx,
        np.floor(hops.capacity),
        problem.channels,
        *np.zeros((2, slots), np.int64),
    )


@bare_kernel
def _mend_hops(table: _Table, flow: _Flow, hops: Integers) -> None:
    """Mend hops of one depth. All drop cells before any adds one, so that it finds the room."""
    for is_adding in range(2):
        for hop in hops:
            if is_adding and table.filled[hop] == flow.first_cell[hop + 1] - flow.first_cell[hop]:
                continue
            _mark_rivals(table, hop, 1)
            if is_adding:
                _add_cells(table, flow, hop)
            else:
                _keep_cells(table, flow, hop)
            _mark_rivals(table, hop, -1)


@bare_kernel
def _hand_on(table: _Table, flow: _Flow, hops: Integers) -> None:
    """Tell the next hops when these hops' packets count as across."""
    for hop in hops:
        after = flow.next_hop[hop]
        for cell in range(table.filled[hop] if after >= 0 else 0):
            if flow.releases[flow.first_cell[hop] + cell]:
                place = flow.first_packet[after] + flow.arrived[after]
                flow.ready_slot[place] = table.slot[table.first[hop] + cell] + 1
                flow.arrived[after] += 1


@bare_kernel
def _mark_rivals(table: _Table, hop: int, sign: int) -> None:
    """Note, or with ``sign`` -1 forget, what the hop's rivals take in each slot."""
    tx, rx = table.tx[hop], table.rx[hop]
    for edge in range(table.indptr[hop], table.indptr[hop + 1]):
        rival = table.rivals[edge]
        if rival == hop:
            continue
        shares_radio = table.tx[rival] in (tx, rx) or table.rx[rival] in (tx, rx)
        for place in range(table.first[rival], table.first[rival] + table.filled[rival]):
            slot = table.slot[place]
            if shares_radio:
                table.radio_uses[slot] += sign
            elif sign > 0:
                table.taken_channels[slot] |= 1 << table.channel[place]
            else:
                table.taken_channels[slot] = 0


@part
def _earliest_slot(flow: _Flow, hop: int, cell: int) -> int:
    needed = packets_needed(cell, flow.own[hop], flow.packets[hop], flow.pace[hop])
    return int(flow.ready_slot[flow.first_packet[hop] + needed - 1])


@bare_kernel
def _keep_cells(table: _Table, flow: _Flow, hop: int) -> None:
    """Keep the earliest old cells that are valid, up to the number needed."""
    first, kept = table.first[hop], 0
    for place in range(first, first + table.filled[hop]):
        slot, channel = table.slot[place], table.channel[place]
        if (
            kept < flow.first_cell[hop + 1] - flow.first_cell[hop]
            and slot >= _earliest_slot(flow, hop, kept)
            and table.radio_uses[slot] < table.capacity[hop]
            and not table.taken_channels[slot] >> channel & 1
        ):
            table.slot[first + kept], table.channel[first + kept] = slot, channel
            table.radio_uses[slot] += 1
            kept += 1
    table.filled[hop] = kept
    _mark_own(table, hop, -1)


@bare_kernel
def _add_cells(table: _Table, flow: _Flow, hop: int) -> None:
    """Kept cells serve the latest packets that they can, so the new ones may come early."""
    first, cells = table.first[hop], flow.first_cell[hop + 1] - flow.first_cell[hop]
    unmatched = table.filled[hop]
    _mark_own(table, hop, 1)
    for cell in range(cells - 1, -1, -1):
        slot = _earliest_slot(flow, hop, cell)
        if unmatched and table.slot[first + unmatched - 1] >= slot:
            unmatched -= 1
            continue
        while table.radio_uses[slot] >= table.capacity[hop] or _free_channel(table, slot) < 0:
            slot += 1
        table.radio_uses[slot] += 1
        place = first + table.filled[hop]
        table.slot[place], table.channel[place] = slot, _free_channel(table, slot)
        table.filled[hop] += 1
    _mark_own(table, hop, -1)


@part
def _mark_own(table: _Table, hop: int, sign: int) -> None:
    for place in range(table.first[hop], table.first[hop] + table.filled[hop]):
        table.radio_uses[table.slot[place]] += sign


@part
def _free_channel(table: _Table, slot: int) -> int:
    channel = 0
    while table.taken_channels[slot] >> channel & 1:
        channel += 1
    return channel if channel < table.channels else -1
