"""From a network to a verified plan: routes and frame, improved together."""

from dataclasses import dataclass, replace

import numpy as np

from airthrift.compiled import Floats, Integers
from airthrift.errors import InputError
from airthrift.mesh.balancing import Balancer
from airthrift.mesh.network import Arcs, Network, usable_arcs
from airthrift.mesh.problem import Problem, Scheduler
from airthrift.mesh.routing import assemble_routes, shortest_parents
from airthrift.mesh.slotframe.bounds import clique_cells
from airthrift.mesh.slotframe.builder import place_cells
from airthrift.mesh.slotframe.demand import cell_demand
from airthrift.mesh.slotframe.draft import Draft
from airthrift.mesh.slotframe.hopping import choose_hopping
from airthrift.mesh.slotframe.options import PlanOptions
from airthrift.mesh.slotframe.plan import Plan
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
    options = options or PlanOptions()
    channels, hopping = choose_hopping(network, options.channels, options.hopping)
    progress("finding routes", 0.0)
    drafter = _Drafter(network, usable_arcs(network, hopping), options, channels)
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
    if scheduler:
        policy = scheduler.start(best.problem, options.seed)
        best = replace(best, placement=place_cells(best.problem, best.demand, policy))
    else:
        best = _with_best_order(best)
    progress("verifying", 0.0)
    return best.to_plan(options, hopping)


@dataclass(frozen=True)
class _Drafter:
    network: Network
    arcs: Arcs
    options: PlanOptions
    channels: int

    def draft(self, parent_arc: Integers) -> Draft:
        network, options = self.network, self.options
        routes = assemble_routes(network, self.arcs, parent_arc)
        problem = Problem(network, routes, options.interference, self.channels)
        demand = cell_demand(routes, network.traffic, options.target, options.max_attempts)
        return Draft(problem, demand, place_cells(problem, demand))


def _even_share(draft: Draft) -> float:
    """No routes can do better than to spread the packets evenly over sinks and second radios."""
    network = draft.problem.network
    is_low = ~network.is_multi_link[draft.problem.routes.hops.tx]
    exits = (network.is_sink | network.is_multi_link).sum()
    return float(np.ceil(draft.demand.own[is_low].sum() / exits))


def _balanced(drafter: _Drafter, shortest: Integers, best: Draft, progress: Progress) -> Draft:
    """Level the radios; then, while channels hold the frame back, steer traffic away from them."""
    options = drafter.options
    balancer = Balancer(drafter.network, drafter.arcs, shortest, options.target, options.seed)
    balancer.level_radios(lambda done: progress("balancing routes", done))
    radio_slots, at_risk = balancer.busiest, _at_risk(best, options)
    rounds = int(np.clip(_ROUND_WORK // _work(best), _FEWEST_ROUNDS, _MOST_ROUNDS))
    for number in range(rounds + 1):
        draft = drafter.draft(balancer.parent_arc)
        if _cost(draft) < _cost(best) and _at_risk(draft, options) <= at_risk:
            best = draft
        if best.data_slots <= radio_slots or number == rounds:
            break
        progress("relieving crowded channels", number / rounds)
        level = radio_slots + 0.3 * (best.data_slots - radio_slots)
        balancer.avoid_crowding(_channel_slots(draft) / best.data_slots, level)
    return best


def _cost(draft: Draft) -> tuple[int, int]:
    return draft.data_slots, len(draft.demand.releases)


def _work(draft: Draft) -> int:
    """Roughly the steps in placing the cells: each one visits the hops that it conflicts with."""
    return int(draft.demand.cells @ np.diff(draft.problem.conflicts.indptr)) + 1


def _at_risk(draft: Draft, options: PlanOptions) -> set[int]:
    is_failing = (draft.demand.own > 0) & (draft.demand.delivery < options.delivery)
    return set(draft.problem.routes.hops.tx[is_failing].tolist())


def _channel_slots(draft: Draft) -> Floats:
    """At each node, the slots that the heaviest clique of conflicting links there needs."""
    problem, hops = draft.problem, draft.problem.routes.hops
    slots = clique_cells(problem, draft.demand.cells * ~hops.high) / problem.channels
    at_node = np.zeros(len(problem.network))
    np.maximum.at(at_node, np.append(hops.tx, hops.rx), np.tile(slots, 2))
    return at_node


def _with_best_order(draft: Draft) -> Draft:
    """No one weighing of urgency is best on every network, so try a few."""
    others = (
        replace(draft, placement=place_cells(draft.problem, draft.demand, crowding_weight=weight))
        for weight in (0.0, 0.2, 1.2)
    )
    return min([draft, *others], key=_cost)
