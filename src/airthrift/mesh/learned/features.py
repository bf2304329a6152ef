"""A network described as a heterogeneous graph, with the features of each item.

Features come in three groups, so that a baseline or an ablation can do without one: those that
any graph has, those that tell types apart, and those that follow from the routes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Floats, Integers
from airthrift.mesh.learned.crowding import utilisation
from airthrift.mesh.learned.graph import Conflicts, Edges, Features, HetGraph, Nodes, RoutingLinks
from airthrift.mesh.network.links import link_keys
from airthrift.mesh.problem import Problem

ROUTE_DOUBLINGS = 4
"""Routes are pooled over their next 2 ** this many hops."""


NODE_WIDTHS, EDGE_WIDTHS, LINK_WIDTHS = (4, 3, 1), (3, 1, 1), (3, 3, 13)


def describe(problem: Problem) -> HetGraph:
    """Everything about a network that stays the same from slot to slot."""
    hops, jumps = problem.routes.hops, [problem.routes.next_hop]
    for _ in range(ROUTE_DOUBLINGS - 1):
        jumps.append(np.append(jumps[-1], -1)[jumps[-1]])
    one, other = problem.conflict_pairs
    edges, edge_of_link = _edges(problem)
    links = RoutingLinks(
        _link_features(problem),
        hops.tx,
        hops.rx,
        edge_of_link,
        np.column_stack(jumps),
        1.0 * problem.rivals,
        np.zeros(len(hops), np.int32),
    )
    conflicts = Conflicts(one[one < other], other[one < other])
    return HetGraph(_nodes(problem, edges), edges, links, conflicts)


def _features(*groups: Sequence[NDArray[Any]]) -> Features:
    return Features(*(np.column_stack(columns).astype(np.float32) for columns in groups))


def _edges(problem: Problem) -> tuple[Edges, Integers]:
    links, hops = problem.network.links, problem.routes.hops
    one, other = np.minimum(links.src, links.dst), np.maximum(links.src, links.dst)
    alive = np.flatnonzero(links.pdr > 0)
    keys = link_keys(one, other, links.high)
    known, first = np.unique(keys[alive], return_index=True)
    edge_of_link, chosen = np.searchsorted(known, keys[hops.forward]), alive[first]

    def over_links(values: NDArray[Any]) -> Floats:
        return np.log1p(np.bincount(edge_of_link, values, len(chosen)))

    features = _features(
        [
            links.pdr[chosen],
            over_links(np.ones(len(hops))),
            over_links(problem.rivals) / 2,
        ],
        [links.high[chosen]],
        [over_links(problem.routes.carried(problem.routes.share)) / 2],
    )
    return Edges(features, links.high[chosen], one[chosen], other[chosen]), edge_of_link


def _nodes(problem: Problem, edges: Edges) -> Nodes:
    network, routes = problem.network, problem.routes
    own, neighbour = np.append(edges.one, edges.other), np.append(edges.other, edges.one)
    is_multi_link = network.is_multi_link | network.is_sink

    def count(nodes: NDArray[Any], values: NDArray[Any] | None = None) -> Floats:
        return np.log1p(np.bincount(nodes, values, len(network)))

    features = _features(
        [network.is_sink, count(own) / 2, count(routes.hops.tx), count(routes.hops.rx)],
        [
            is_multi_link,
            count(own, is_multi_link[neighbour]),
            count(own, ~is_multi_link[neighbour]),
        ],
        [count(routes.hops.tx, routes.carried(routes.share)) / 2],
    )
    return Nodes(features, 1.0 * np.bincount(own, minlength=len(network)))


def _link_features(problem: Problem) -> Features:
    routes, hops = problem.routes, problem.routes.hops
    own, crowding, pressure, price = utilisation(problem)
    low_hops = routes.low_depth

    def of_next(values: NDArray[Any]) -> Floats:
        return np.append(values, 0.0)[routes.next_hop]

    def lead_over_rivals(values: Floats) -> Floats:
        weight = own + 1e-3
        total = problem.conflicts @ weight + weight
        lead: Floats = values - (problem.conflicts @ (weight * values) + weight * values) / total
        return lead

    return _features(
        [hops.mean_quality, np.log1p(problem.rivals) / 2, np.full(len(hops), 1 / problem.channels)],
        [hops.high, of_next(hops.high), problem.network.is_multi_link[hops.tx]],
        [
            routes.next_hop < 0,
            np.log1p(low_hops),
            2 / (1 + low_hops),
            lead_over_rivals(low_hops).clip(-3, 3),
            8 * lead_over_rivals(price),
            3 * price,
            2 * pressure - 1,
            3 * own,
            np.log(own + 0.01) / 2 + 1,
            2 * crowding - 1,
            2 * of_next(crowding) - 1,
            np.log1p(problem.conflicts @ own),
            np.log1p(routes.sum_to_sink(crowding**8 / hops.mean_quality)),
        ],
    )
