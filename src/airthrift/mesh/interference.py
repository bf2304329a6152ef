"""Which links cannot share a slot and a channel."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from scipy import sparse

from airthrift.arrays import Bools, Indices, Integers
from airthrift.checks import require_choice
from airthrift.mesh.network import Links, Network, round_trip_delivery
from airthrift.mesh.network.geometry import pairs_within
from airthrift.mesh.network.links import find_keys, link_keys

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


def heard_links(network: Network, hopping: Sequence[int] = ()) -> Links:
    """Both directions of each pair that hear each other, with their PDR on these channels.

    In a trace both directions fail together, so each gets the root of the mean round trip.
    """
    links, (src, dst) = network.links, hearing(network).nonzero()
    forward, pdr = describing(links, src, dst), np.zeros(len(src))
    known = forward >= 0
    pdr[known] = links.pdr[forward[known]]
    if network.trace:
        backward = describing(links, dst[known], src[known])
        round_trip = round_trip_delivery(network.trace, forward[known], backward, hopping)
        pdr[known] = np.sqrt(round_trip.mean(axis=(0, 1), dtype=float))
    return Links.of(src, dst, pdr.round(4))


def describing(links: Links, src: Indices, dst: Indices) -> Integers:
    """The best low-speed link in each direction, or else in the reverse one, or else -1."""
    best_first = np.append(np.argsort(-links.pdr, kind="stable"), -1)
    keys = link_keys(links.src, links.dst, links.high)[best_first[:-1]]
    found = find_keys(keys, link_keys(src, dst, False))
    found[found < 0] = find_keys(keys, link_keys(dst, src, False)[found < 0])
    return best_first[found]


def conflict_graph(
    network: Network, tx: Indices, rx: Indices, high: Bools, rule: Rule = "acknowledged"
) -> sparse.csr_array:
    """The symmetric graph of links that conflict on one channel, sharing a radio included."""
    require_choice("the interference rule", rule, get_args(Rule))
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
