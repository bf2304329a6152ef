"""Where to draw each node of a plan."""

import numpy as np

from airthrift.arrays import Floats, Indices, Integers
from airthrift.mesh.network import Network
from airthrift.mesh.routing.forests import accumulate, hop_sinks
from airthrift.mesh.slotframe import Plan

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def layout(network: Network, plan: Plan) -> tuple[Floats, bool]:
    """Points of shape (nodes, 2), and whether they are the real positions.

    Without positions for most nodes, each sink's routes are drawn as rings around it.
    """
    points = network.positions_m[network.numbers(plan.ids), :2]
    is_missing = np.isnan(points[:, 0])
    is_real = bool(is_missing[plan.hops.tx].mean() < 0.5)
    points = _beside_parents(points, plan) if is_real else _rings(plan)
    return _with_a_row_for_the_rest(points), is_real


def _beside_parents(points: Floats, plan: Plan) -> Floats:
    step = 0.01 * float(np.max(np.nanmax(points, axis=0) - np.nanmin(points, axis=0)))
    for hop in np.flatnonzero(np.isnan(points[plan.hops.tx, 0])):
        angle = hop * _GOLDEN_ANGLE
        offset = step * np.array([np.cos(angle), np.sin(angle)])
        points[plan.hops.tx[hop]] = points[plan.hops.rx[hop]] + offset
    return points


def _rings(plan: Plan) -> Floats:
    hops = plan.hops
    depth = accumulate(hops.next_hop, np.ones(len(hops)), False)
    sinks, tree = np.unique(hop_sinks(hops.next_hop, hops.rx), return_inverse=True)
    angle = _angles(hops.next_hop, tree)
    radius = np.zeros(len(sinks))
    np.maximum.at(radius, tree, depth)
    centres = _shelve(radius + 0.75)
    points = np.full((len(plan.ids), 2), np.nan)
    points[hops.tx] = centres[tree] + depth[:, None] * np.column_stack(
        [np.cos(angle), np.sin(angle)]
    )
    points[sinks] = centres
    return points


def _angles(next_hop: Indices, tree: Integers) -> Floats:
    """The middle of each hop's sector, which is as wide as its share of its tree's leaves."""
    is_leaf = ~np.isin(np.arange(len(next_hop)), next_hop)
    leaves = accumulate(next_hop, is_leaf.astype(np.float64), True)
    siblings = np.where(next_hop < 0, -1 - tree, next_hop)
    order = np.argsort(siblings, kind="stable")
    before = np.cumsum(leaves[order]) - leaves[order]
    offset = np.empty(len(next_hop))
    offset[order] = before - before[np.searchsorted(siblings[order], siblings[order])]
    middle: Floats = accumulate(next_hop, offset, False) + leaves / 2
    return 2 * np.pi * middle / np.bincount(tree, is_leaf)[tree]


def _shelve(radius: Floats) -> Floats:
    """Centres for discs laid in rows, the largest first."""
    width = max(2 * radius.max(), np.sqrt(1.7 * (4 * radius**2).sum()))
    centres, left, top, row_height = np.zeros((len(radius), 2)), 0.0, 0.0, 2 * radius.max()
    for disc in np.argsort(-radius, kind="stable"):
        if left + radius[disc] > width:
            left, top, row_height = 0.0, top - row_height, 2 * radius[disc]
        centres[disc] = left + radius[disc], top - row_height / 2
        left += 2 * radius[disc]
    return centres


def _with_a_row_for_the_rest(points: Floats) -> Floats:
    rest = np.flatnonzero(np.isnan(points[:, 0]))
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    columns = max(40, int(np.sqrt(10 * len(rest))))
    step = max(float((high - low).max()), 1.0) / columns
    row, column = np.divmod(np.arange(len(rest)), columns)
    points[rest] = low + step * np.column_stack([column, -2 - row])
    return points
