"""Single points of failure: nodes that all ways to a sink pass, on any choice of routes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from airthrift.arrays import Indices
from airthrift.compiled import kernel
from airthrift.mesh.network import Arcs, Network
from airthrift.mesh.routing.forests import accumulate


@dataclass(frozen=True)
class FailurePoint:
    """A node, and the number of others that reach no sink without it."""

    node: str
    cuts_off: int


def single_points_of_failure(network: Network, arcs: Arcs) -> tuple[FailurePoint, ...]:
    """The worst first. They are the dominators of the graph that leads out from all sinks."""
    root, sinks = len(network), np.flatnonzero(network.is_sink)
    arcs = arcs[(network.is_relay | network.is_sink)[arcs.rx]]
    ends = np.append(arcs.rx, np.full(len(sinks), root)), np.append(arcs.tx, sinks)
    outward = sparse.csr_array((np.ones(len(ends[0]), np.bool_), ends), (root + 1, root + 1))
    order = breadth_first_order(outward, root, return_predecessors=False)
    inward = outward[order][:, order].T.tocsr()
    inward.sort_indices()
    dominator = _dominators(inward.indptr.astype(np.int32), inward.indices.astype(np.int32))
    cuts_off = accumulate(dominator, np.ones(len(order)), True).astype(np.int64)[1:] - 1
    worst_first = np.argsort(-cuts_off, kind="stable")[: np.count_nonzero(cuts_off)]
    return tuple(FailurePoint(network.ids[order[1 + n]], int(cuts_off[n])) for n in worst_first)


@kernel
def _dominators(indptr: Indices, parents: Indices) -> Indices:
    """The nearest node on all ways from node 0 to each, with nodes in breadth-first order.

    This is the iteration of Cooper, Harvey and Kennedy, started from the breadth-first tree.
    """
    dominator = np.full(len(indptr) - 1, -1, np.int32)
    for node in range(1, len(dominator)):
        dominator[node] = parents[indptr[node]]
    has_changed = True
    while has_changed:
        has_changed = False
        for node in range(1, len(dominator)):
            common = dominator[node]
            for other in parents[indptr[node] : indptr[node + 1]]:
                while other != common and common > 0:
                    if other > common:
                        other = dominator[other]
                    else:
                        common = dominator[common]
            has_changed |= common != dominator[node]
            dominator[node] = common
    return dominator
