"""What a plan means for each node, found by running one frame without loss."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from airthrift.arrays import Floats, Indices, Integers
from airthrift.compiled import kernel
from airthrift.mesh.routing.forests import accumulate
from airthrift.mesh.slotframe.plan import Plan


@dataclass(frozen=True, eq=False)
class NodeFigures:
    """Each array has one entry for each of the plan's nodes."""

    own: Integers
    """Packets a frame that the node originates."""
    carried: Integers
    """Packets a frame that it sends or, at a sink, receives."""
    stranded: Integers
    """Its own packets that reach no sink by the end of the frame; none in a valid plan."""
    latency_s: Floats
    """From the start of the frame until its last packet is at a sink; NaN if it has none."""
    peak_queue: Integers
    radio_cells: Integers
    """Cells of its low-speed radio, the shared one included."""
    duty_cycle: Floats
    """``radio_cells`` over the frame's length. An unused spare cell costs less than this counts."""

    @property
    def mean_latency_s(self) -> float:
        """The mean over the nodes that send."""
        return _over(self.latency_s[self.own > 0], np.mean)

    @property
    def max_latency_s(self) -> float:
        """The latency of the last packet of the frame."""
        return _over(self.latency_s[self.own > 0], np.max)

    @property
    def mean_duty_cycle(self) -> float:
        """The mean over the nodes that send; sinks are taken to have mains power."""
        return _over(self.duty_cycle[self.peak_queue > 0], np.mean)

    @property
    def max_duty_cycle(self) -> float:
        """The highest among the nodes that send."""
        return _over(self.duty_cycle[self.peak_queue > 0], np.max)


def _over(values: Floats, statistic: Callable[[Floats], np.floating]) -> float:
    return round(float(statistic(values)), 6) if len(values) else 0.0


def node_figures(plan: Plan) -> NodeFigures:
    """Send every packet through the cells, first in, first out."""
    hops, cells, count = plan.hops, plan.cells, len(plan.ids)

    def by_node(nodes: Indices, values: Integers | None = None) -> Integers:
        return np.bincount(nodes, values, count).astype(np.int64)

    packets = hop_packets(plan)
    own, is_last = by_node(hops.tx, hops.own), hops.next_hop < 0
    arrived, last_slot, peak_queue = _run_frame(
        cells.slot,
        cells.hop,
        hops.tx,
        hops.next_hop,
        hops.own,
        np.cumsum(packets) - packets,
        np.empty(packets.sum(), np.int32),
        own.copy(),
    )
    radio_cells = by_node(np.append(cells.tx[~cells.high], cells.rx[~cells.high])) + 1
    return NodeFigures(
        own=own,
        carried=by_node(hops.tx, packets) + by_node(hops.rx[is_last], packets[is_last]),
        stranded=own - arrived,
        latency_s=np.where(arrived > 0, (last_slot + 1) * plan.slot_ms / 1000, np.nan),
        peak_queue=np.maximum(peak_queue, own),
        radio_cells=radio_cells,
        duty_cycle=radio_cells / plan.length,
    )


def hop_packets(plan: Plan) -> Integers:
    """The packets that cross each hop in a frame."""
    return accumulate(plan.hops.next_hop, plan.hops.own.astype(np.float64), True).astype(np.int64)


@kernel
def _run_frame(
    slots: Indices,
    cell_hop: Indices,
    tx: Indices,
    next_hop: Indices,
    own: Integers,
    head: Integers,
    origins: Indices,
    queue: Integers,
) -> tuple[Integers, Integers, Integers]:
    """By node: its packets that arrive, the slot of the last, and its longest queue.

    The queue of a hop is the part of ``origins`` from its ``head`` to its tail.
    """
    tail, sendable_from = head.copy(), np.zeros(len(origins), np.int64)
    for hop in range(len(own)):
        for _ in range(own[hop]):
            origins[tail[hop]] = tx[hop]
            tail[hop] += 1
    arrived, last_slot = np.zeros(len(queue), np.int64), np.zeros(len(queue), np.int64)
    peak = np.zeros(len(queue), np.int64)
    for cell in range(len(slots)):
        hop, slot = cell_hop[cell], slots[cell]
        if hop < 0 or head[hop] == tail[hop] or sendable_from[head[hop]] > slot:
            continue
        origin, after = origins[head[hop]], next_hop[hop]
        head[hop] += 1
        queue[tx[hop]] -= 1
        if after < 0:
            arrived[origin] += 1
            last_slot[origin] = slot
        else:
            origins[tail[after]], sendable_from[tail[after]] = origin, slot + 1
            tail[after] += 1
            queue[tx[after]] += 1
            peak[tx[after]] = max(peak[tx[after]], queue[tx[after]])
    return arrived, last_slot, peak
