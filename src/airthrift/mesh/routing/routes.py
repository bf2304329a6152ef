"""Routes as a forest of hops."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.mesh.network import Arcs
from airthrift.mesh.routing.forests import accumulate


@dataclass(frozen=True, eq=False)
class Routes:
    """A hop is an arc together with the rest of the way; it is the paper's *routing link*.

    With one parent a node, each sender has one hop. Routes that cross an arc and then part
    are separate hops over that arc. Hops are ordered outward from the sinks.
    """

    hops: Arcs
    next_hop: Indices
    """The hop that follows, always of a lower number; -1 where the receiver is a sink."""
    share: Floats
    """The part of its sender's own traffic that starts on each hop."""
    unreachable: Integers
    """Nodes with no way to a sink."""

    def __len__(self) -> int:
        return len(self.next_hop)

    @cached_property
    def depth(self) -> Integers:
        """The number of hops to the sink, this one included."""
        return self.sum_to_sink(np.ones(len(self))).astype(np.int64)

    @cached_property
    def low_depth(self) -> Floats:
        """How many of those hops are low-speed ones."""
        return self.sum_to_sink((~self.hops.high).astype(np.float64))

    @cached_property
    def is_last_low(self) -> Bools:
        """Whether each hop is the last low-speed one of its route."""
        is_last: Bools = self.low_depth == 1
        return ~self.hops.high & is_last

    @cached_property
    def weakest(self) -> Integers:
        """For each hop, the one of lowest quality among it and those that follow it."""
        weakest, quality = np.arange(len(self)), self.hops.quality
        ahead = np.where(self.next_hop < 0, weakest, self.next_hop)
        for _ in range(int(self.depth.max(initial=0)).bit_length()):  # pointer doubling
            weakest = np.where(quality[weakest[ahead]] < quality[weakest], weakest[ahead], weakest)
            ahead = ahead[ahead]
        return weakest

    def radio_load(self, values: Floats | Integers, nodes: int) -> Floats:
        """For each node, the sum of ``values`` over the low-speed hops that start or end there."""
        ends, low = (
            np.append(self.hops.tx, self.hops.rx),
            np.tile(np.where(self.hops.high, 0.0, values), 2),
        )
        return np.bincount(ends, low, nodes).astype(np.float64)

    def sum_to_sink(self, values: Floats) -> Floats:
        """For each hop, the sum of ``values`` over it and the hops that follow it."""
        return accumulate(self.next_hop, values.astype(np.float64), False)

    def carried(self, entering: Floats | Integers) -> Floats:
        """For each hop, the sum of ``entering`` over it and all the hops that feed it."""
        return accumulate(self.next_hop, entering.astype(np.float64), True)

    def own_packets(self, traffic: Floats) -> Integers:
        """Whole packets a frame that start on each hop: traffic rounded up, dealt by share."""
        order = np.argsort(self.hops.tx, kind="stable")
        senders, share = self.hops.tx[order], self.share[order]
        total = np.cumsum(share)
        dealt = total - (total - share)[np.searchsorted(senders, senders)]
        whole = np.ceil(traffic[senders])
        packets = np.empty(len(self), np.int64)
        packets[order] = np.ceil(whole * dealt - 1e-5) - np.ceil(whole * (dealt - share) - 1e-5)
        return packets
