"""From a network to a verified plan: routes and frame, improved together."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.errors import InputError
from airthrift.mesh.balancing import Balancer
from airthrift.mesh.network import Arcs, Network, usable_arcs
from airthrift.mesh.problem import Problem, Scheduler
from airthrift.mesh.routing import assemble_routes, shortest_parents
from airthrift.mesh.slotframe.bounds import clique_cells
from airthrift.mesh.slotframe.builder import place_cells
from airthrift.mesh.slotframe.demand import HEADROOM, Demand, cell_demand
from airthrift.mesh.slotframe.draft import Draft
from airthrift.mesh.slotframe.hopping import choose_hopping
from airthrift.mesh.slotframe.options import PlanOptions
from airthrift.mesh.slotframe.plan import Plan
from airthrift.mesh.slotframe.rounds import in_rounds
from airthrift.progress import Progress, silent

# Rounds of relief are bounded by the work in them, never by time, so that plans repeat.
_MOST_ROUNDS, _FEWEST_ROUNDS = 30, 6
_ROUND_WORK = 6_000_000


def plan(
    network: Network,
    options: PlanOptions | None = None,
    *,
    scheduler: Scheduler | None = None,
    progress: Progress = silent,
) -> Plan:
    """Plan ``network``. A ``scheduler`` takes the first choice of links in every slot."""
    progress("finding routes", 0.0)
    drafter = Drafter.of(network, options or PlanOptions())
    best = best_draft(drafter, scheduler, progress)
    progress("verifying", 0.0)
    return best.to_plan(drafter.options, drafter.hopping)


@dataclass(frozen=True)
class Drafter:
    """Turns any choice of parents in one network into a draft."""

    network: Network
    arcs: Arcs
    options: PlanOptions
    channels: int
    hopping: tuple[int, ...]

    @classmethod
    def of(cls, network: Network, options: PlanOptions) -> Self:
        """Settle the channels, and the arcs that are usable on them."""
        channels, hopping = choose_hopping(network, options.channels, options.hopping)
        return cls(network, usable_arcs(network, hopping), options, channels, hopping)

    def sized(self, parent_arc: Integers, headroom: float = HEADROOM) -> tuple[Problem, Demand]:
        """The routes, and the cells that they need."""
        network, options = self.network, self.options
        routes = assemble_routes(network, self.arcs, parent_arc)
        problem = Problem(network, routes, options.interference, self.channels)
        traffic, attempts = network.traffic, options.max_attempts
        return problem, cell_demand(routes, traffic, options.target, attempts, headroom=headroom)

    def draft(self, parent_arc: Integers) -> Draft:
        """The routes, with their cells placed."""
        problem, demand = self.sized(parent_arc)
        return Draft(problem, demand, place_cells(problem, demand))


def best_draft(
    drafter: Drafter, scheduler: Scheduler | None = None, progress: Progress = silent
) -> Draft:
    """The shortest frame found, before it is verified."""
    network, options = drafter.network, drafter.options
    shortest = shortest_parents(network, drafter.arcs, options.metric)
    if (shortest < 0).all():
        raise InputError(
            f"{network.name}: no node has a usable link to a sink. "
            f"The best connected candidates for a sink are {', '.join(network.sink_candidates())}"
        )
    best = drafter.draft(shortest)
    if options.routes == "balanced" and best.data_slots > _even_share(best):
        best = _balanced(drafter, shortest, best, progress)
    progress("placing cells", 0.0)
    policy = scheduler.start(best.problem, options.seed) if scheduler else None
    place = partial(place_cells, best.problem, policy=policy)
    best = replace(best, placement=place(best.demand)) if policy else _refined(best, options)
    return in_rounds(best, options, place)


def _even_share(draft: Draft) -> float:
    """No routes can do better than to spread the packets evenly over sinks and second radios."""
    network = draft.problem.network
    is_low = ~network.is_multi_link[draft.problem.routes.hops.tx]
    exits = (network.is_sink | network.is_multi_link).sum()
    return float(np.ceil(draft.demand.own[is_low].sum() / exits))


def _balanced(drafter: Drafter, shortest: Integers, best: Draft, progress: Progress) -> Draft:
    """Level the radios; then, while channels hold the frame back, steer traffic away from them."""
    options = drafter.options
    balancer = Balancer(drafter.network, drafter.arcs, shortest, options.target, options.seed)
    balancer.level_radios(lambda done: progress("balancing routes", done))
    radio_slots, at_risk = balancer.busiest, best.nodes_at_risk(options)
    rounds = int(np.clip(_ROUND_WORK // _work(best), _FEWEST_ROUNDS, _MOST_ROUNDS))
    for number in range(rounds + 1):
        draft = drafter.draft(balancer.parent_arc)
        if _cost(draft, options) < _cost(best, options) and draft.nodes_at_risk(options) <= at_risk:
            best = draft
        if best.data_slots <= radio_slots or number == rounds:
            break
        progress("relieving crowded channels", number / rounds)
        level = radio_slots + (0.3, 0.6)[number % 2] * (best.data_slots - radio_slots)
        balancer.avoid_crowding(_channel_slots(draft) / best.data_slots, level)
    return best


def _cost(draft: Draft, options: PlanOptions) -> tuple[int, int, int]:
    """Drafts rank by fitting the motes' cell tables, then by slots, then by cells."""
    return draft.excess_cells(options), draft.data_slots, len(draft.demand.releases)


def _work(draft: Draft) -> int:
    """Roughly the steps in placing the cells: each one visits the hops that it conflicts with."""
    return int(draft.demand.cells @ draft.problem.rivals) + 1


def _channel_slots(draft: Draft) -> Floats:
    """At each node, the slots that the heaviest clique of conflicting links there needs."""
    problem, hops = draft.problem, draft.problem.routes.hops
    slots = clique_cells(problem, draft.demand.cells * ~hops.high) / problem.channels
    at_node = np.zeros(len(problem.network))
    np.maximum.at(at_node, np.append(hops.tx, hops.rx), np.tile(slots, 2))
    return at_node


def _refined(best: Draft, options: PlanOptions) -> Draft:
    """No one headroom or weighing of urgency is best on every network, so try a few."""
    problem, cost = best.problem, partial(_cost, options=options)
    has_spares = (best.demand.cells > best.demand.packets).any()
    for headroom in (0.5, 4.0, 8.0) if has_spares else ():
        traffic, attempts = problem.network.traffic, options.max_attempts
        demand = cell_demand(problem.routes, traffic, options.target, attempts, headroom=headroom)
        draft = Draft(problem, demand, place_cells(problem, demand))
        best = min(best, draft, key=cost)
    for weight in (0.0, 0.2, 1.2):
        if best.data_slots < best.radio_cells.max():  # the busiest radio has no idle slot
            break
        placement = place_cells(problem, best.demand, crowding_weight=weight)
        best = min(best, replace(best, placement=placement), key=cost)
    return best
