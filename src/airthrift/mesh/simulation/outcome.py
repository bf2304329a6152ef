"""What a run measured."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.mesh.simulation.world import NONE, World


@dataclass(frozen=True, eq=False)
class NodeOutcomes:
    """The fate of each node's own packets; one entry a node."""

    offered: Integers
    delivered: Integers
    on_time: Integers
    """Delivered within a plan's frame; without a plan, the same as ``delivered``."""
    dropped: Integers
    mean_delay_slots: Floats


@dataclass(frozen=True, eq=False)
class Outcome:
    """Packets are conserved: ``offered`` is ``delivered`` plus ``dropped`` plus ``backlog``.

    A packet delivered in the slot of its arrival has a delay of 1. Dropped and still-queued
    packets count in every delay at their age.
    """

    slots: int
    offered: int
    delivered: int
    dropped: int
    dropped_buffer_full: int
    dropped_out_of_retries: int
    dropped_waiting: int
    backlog: int
    mean_backlog: float
    throughput: float
    """Packets a slot that reach a data centre."""
    mean_delay_slots: float
    p50_delay_slots: int
    p95_delay_slots: int
    p99_delay_slots: int
    max_delay_slots: int
    fairness: float
    """Jain's index of the shares that nodes get delivered; 1 when all are equal."""
    worst_node_delivery: float
    worst_node_delay_slots: float
    transmissions: int
    collisions: int
    """Transmissions that failed because a conflicting link was sending."""
    scheduled_data: float
    """The paper's objective: packets waiting on scheduled links, a slot."""
    interference_violation: float
    """The paper's measure: conflicting pairs of scheduled links, a slot."""
    capacity_violation: float
    """The paper's measure: packets by which scheduled links' data exceeds capacity, a slot."""
    unproved_choices: int
    """Choices in which an exact scheduler ran out of work and took the best set it had found."""
    nodes: NodeOutcomes
    backlog_history: Floats
    """The mean backlog in equal parts of the run."""
    delay_counts: Integers
    """The number of packets with each delay."""

    @classmethod
    def of(cls, world: World, unproved_choices: int = 0) -> Self:
        """Sum up a finished run."""
        run = {name: int(world.run[0][name]) for name in world.run.dtype.names or ()}
        slots, (nodes, delays) = run["slots"], _with_queued_packets(world)
        offered, delivered = int(nodes.offered.sum()), int(nodes.delivered.sum())
        shares = nodes.delivered[nodes.offered > 0] / nodes.offered[nodes.offered > 0]
        ranks = np.searchsorted(np.cumsum(delays), np.array([0.5, 0.95, 0.99]) * offered)
        parts = len(world.backlog_history)
        return cls(
            slots=slots,
            offered=offered,
            delivered=delivered,
            dropped=int(nodes.dropped.sum()),
            dropped_buffer_full=run["overflowed"],
            dropped_out_of_retries=run["exhausted"],
            dropped_waiting=run["expired"],
            backlog=int(world.turn.queue.sum()),
            mean_backlog=int(world.backlog_history.sum()) / slots,
            throughput=delivered / slots,
            mean_delay_slots=int(delays @ np.arange(len(delays))) / max(offered, 1),
            p50_delay_slots=int(ranks[0]),
            p95_delay_slots=int(ranks[1]),
            p99_delay_slots=int(ranks[2]),
            max_delay_slots=len(delays) - 1,
            fairness=float(shares.mean() ** 2 / np.mean(shares**2)) if shares.any() else 1.0,
            worst_node_delivery=float(shares.min(initial=1.0)),
            worst_node_delay_slots=float(nodes.mean_delay_slots.max()),
            transmissions=run["transmissions"],
            collisions=run["collisions"],
            scheduled_data=run["scheduled"] / slots,
            interference_violation=run["conflicts"] / 2 / slots,
            capacity_violation=run["excess"] / slots,
            unproved_choices=unproved_choices,
            nodes=nodes,
            backlog_history=world.backlog_history
            / np.diff(-(-np.arange(parts + 1) * slots // parts)),
            delay_counts=delays,
        )

    def measures(self) -> dict[str, float]:
        """The fields that are single numbers, as one flat row."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, int | float)}


def _with_queued_packets(world: World) -> tuple[NodeOutcomes, Integers]:
    nodes, queued = world.nodes, world.packets[world.packets["born"] != NONE]
    ages = world.run[0]["slots"] - queued["born"]
    longest = np.flatnonzero(world.delays).max(initial=0)
    delays = np.bincount(ages, minlength=longest + 1)
    delays[: longest + 1] += world.delays[: longest + 1]
    waited = nodes["delay"] + np.bincount(queued["origin"], ages, len(nodes))
    counts = (
        nodes[name].astype(np.int64) for name in ("offered", "delivered", "on_time", "dropped")
    )
    offered, delivered, on_time, dropped = counts
    return NodeOutcomes(offered, delivered, on_time, dropped, waited / offered.clip(1)), delays
