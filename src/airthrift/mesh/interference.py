"""Which links cannot share a slot and a channel."""

from typing import Literal, get_args

import numpy as np
from scipy import sparse

from airthrift.compiled import Bools, Indices
from airthrift.errors import InputError
from airthrift.mesh.network import Network
from airthrift.mesh.network.geometry import pairs_within

Rule = Literal["acknowledged", "receiver"]
"""``acknowledged``: either end of one link hears either end of the other.
``receiver``, the paper's rule: the receiver of one hears the sender of the other."""


def hearing(network: Network) -> sparse.csr_array:
    """Nodes that ever received each other, in either direction, or lie in interference range."""
    links = network.links
    heard = ~links.high & (links.pdr > 0)
    pairs = np.column_stack([links.src[heard], links.dst[heard]])
    if network.interference_range_m:
        pairs = np.vstack([pairs, pairs_within(network.positions_m, network.interference_range_m)])
    one_way = _pattern(pairs[:, 0], pairs[:, 1], (len(network), len(network)))
    return one_way + one_way.T


def conflict_graph(
    network: Network, tx: Indices, rx: Indices, high: Bools, rule: Rule = "acknowledged"
) -> sparse.csr_array:
    """The symmetric graph of links that conflict on one channel, sharing a radio included."""
    if rule not in get_args(Rule):
        raise InputError(f"the interference rule is acknowledged or receiver, not {rule!r}")
    low = np.flatnonzero(~high).astype(np.int32)
    senders = _pattern(low, tx[low], (len(tx), len(network)))
    receivers = _pattern(low, rx[low], (len(tx), len(network)))
    ends, hears = senders + receivers, hearing(network)
    if rule == "acknowledged":
        conflicts = (ends @ hears + ends) @ ends.T
    else:
        disturbed = receivers @ hears @ senders.T
        conflicts = disturbed + disturbed.T + ends @ ends.T
    # Transposing a symmetric matrix sorts its indices in linear time.
    graph = (conflicts > sparse.eye_array(len(tx), dtype=np.bool_)).T.tocsr()
    graph.sort_indices()
    graph.indptr, graph.indices = graph.indptr.astype(np.int32), graph.indices.astype(np.int32)
    return graph


def _pattern(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape=shape)
