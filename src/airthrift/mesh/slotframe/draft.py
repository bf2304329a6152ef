"""A frame for one choice of routes, and its way to a verified plan."""

from dataclasses import dataclass

import numpy as np

from airthrift.arrays import Integers
from airthrift.errors import CheckError
from airthrift.mesh.interference import heard_links
from airthrift.mesh.problem import Problem
from airthrift.mesh.slotframe.bounds import bottlenecks
from airthrift.mesh.slotframe.builder import Placement
from airthrift.mesh.slotframe.demand import Demand
from airthrift.mesh.slotframe.hopping import frame_length
from airthrift.mesh.slotframe.options import PlanOptions
from airthrift.mesh.slotframe.plan import FIRST_DATA_SLOT, Cells, Hops, Plan, Risk
from airthrift.mesh.slotframe.verifier import require_valid, verify


@dataclass(frozen=True, eq=False)
class Draft:
    """Routes with their cells placed."""

    problem: Problem
    demand: Demand
    placement: Placement
    round_starts: tuple[int, ...] = (0,)

    @property
    def data_slots(self) -> int:
        """The number of slots in use."""
        return self.placement.data_slots

    @property
    def radio_cells(self) -> Integers:
        """The cells of each node's low-speed radio, the shared one included."""
        load = self.problem.routes.radio_load(self.demand.cells, len(self.problem.network))
        return load.astype(np.int64) + 1

    def excess_cells(self, options: PlanOptions) -> int:
        """By how many cells the busiest radio exceeds ``options.max_cells_per_node``."""
        limit = options.max_cells_per_node
        return max(0, int(self.radio_cells.max()) - limit) if limit else 0

    def nodes_at_risk(self, options: PlanOptions) -> set[int]:
        """The nodes whose packets are not assured of the delivery target."""
        return set(self.problem.routes.hops.tx[self._failing_hops(options)].tolist())

    def to_plan(self, options: PlanOptions, hopping: tuple[int, ...]) -> Plan:
        """The plan, once it has passed the verifier and carries ``options.interval_s``."""
        network, routes, demand = self.problem.network, self.problem.routes, self.demand
        if self.excess_cells(options):
            busiest = int(self.radio_cells.argmax())
            raise CheckError(
                f"--max-cells-per-node {options.max_cells_per_node} cannot be met: on the best "
                f"routes found, {'the sink' if network.is_sink[busiest] else 'node'} "
                f"{network.ids[busiest]!r} needs {self.radio_cells[busiest]} cells. Raise the "
                "limit, or add sinks or second radios (see mesh upgrade)"
            )
        arcs = routes.hops
        plan = Plan(
            ids=network.ids,
            sinks=network.names(np.flatnonzero(network.is_sink)),
            unreachable=network.names(routes.unreachable),
            risks=self._risks(options),
            hops=Hops(
                arcs.tx,
                arcs.rx,
                arcs.high,
                routes.next_hop,
                demand.own,
                arcs.quality,
                demand.delivery,
            ),
            cells=self._cells(),
            length=frame_length(FIRST_DATA_SLOT + self.data_slots, hopping),
            channels=self.problem.channels,
            hopping=hopping,
            slot_ms=options.slot_ms,
            interference=self.problem.rule,
            delivery=options.target,
            max_attempts=options.max_attempts,
            headroom=demand.headroom,
            bottlenecks=bottlenecks(self.problem, demand),
            technology=network.technology,
            range_m=network.range_m,
            interference_range_m=network.interference_range_m,
            sinks_overridden=network.sinks_overridden,
            routing=options.routes,
            metric=options.metric,
            max_cells_per_node=options.max_cells_per_node,
            max_queue=options.max_queue,
            round_starts=self.round_starts,
            heard=heard_links(network, hopping),
        )
        require_valid(verify(network, plan), "through a bug in airthrift, the plan")
        if options.interval_s is not None and plan.frame_s > options.interval_s:
            cause = f": the bottleneck is {plan.bottlenecks[0]}" if plan.bottlenecks else ""
            raise CheckError(
                f"an interval of {options.interval_s:g} s cannot be carried{cause}. The shortest "
                f"interval possible is {plan.frame_s:.9g} s ({plan.length} slots)"
            )
        return plan

    def _cells(self) -> Cells:
        arcs, (slot, channel) = self.problem.routes.hops, self.placement
        order = np.argsort(slot.astype(np.int64) * self.problem.channels + channel, kind="stable")
        hop = np.repeat(np.arange(len(arcs), dtype=np.int32), self.demand.cells)[order]
        slot = slot[order] + np.int32(FIRST_DATA_SLOT)
        return Cells(slot, channel[order], arcs.tx[hop], arcs.rx[hop], arcs.high[hop], hop)

    def _failing_hops(self, options: PlanOptions) -> Integers:
        return np.flatnonzero((self.demand.own > 0) & (self.demand.delivery < options.delivery))

    def _risks(self, options: PlanOptions) -> tuple[Risk, ...]:
        network, routes, delivery = self.problem.network, self.problem.routes, self.demand.delivery
        arcs, risks = routes.hops, {}
        failing = self._failing_hops(options)
        for hop in failing[np.argsort(-delivery[failing], kind="stable")]:
            weakest = routes.weakest[hop]
            node, tx, rx = network.names([arcs.tx[hop], arcs.tx[weakest], arcs.rx[weakest]])
            link = f"its link to {rx}" if weakest == hop else f"the link {tx} -> {rx} on its route"
            cause = f"{link} gets {arcs.quality[weakest]:.0%} of packets acknowledged"
            if network.trace:
                cause += f" at bad times ({arcs.mean_quality[weakest]:.0%} on average)"
            cause += f", too few for {options.max_attempts} attempts to make up"
            risks[arcs.tx[hop]] = Risk(node, round(float(delivery[hop]), 6), cause)
        return tuple(risks[node] for node in sorted(risks))
