"""Arcs: the directions in which data can be sent and acknowledged, with their quality."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.mesh.network.links import Trace, link_keys
from airthrift.mesh.network.model import Network

MIN_ROUTABLE_QUALITY = 0.01
"""Below this mean round-trip delivery a link still interferes, but carries no route."""

QUALITY_QUANTILE = 0.05
"""A traced link is planned for the quality that it keeps in 19 windows out of 20."""

MAX_TRACED_QUALITY = 0.98
"""Bursts of 100 packets cannot tell a perfect link from one that loses 1% each way."""


@dataclass(frozen=True, eq=False)
class Arcs:
    """One entry for each sender, receiver and radio."""

    tx: Indices
    rx: Indices
    high: Bools
    capacity: Floats
    quality: Floats
    """Forward times reverse delivery on the channels in use, at a low quantile over time."""
    mean_quality: Floats
    forward: Integers
    """The entry of ``Network.links`` that describes the data's direction."""
    backward: Integers
    """The entry that describes the acknowledgement's; the same one where only one is measured."""

    def __len__(self) -> int:
        return len(self.tx)

    def __getitem__(self, which: Bools | Indices | Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @property
    def keys(self) -> Integers:
        """One integer for each arc, as :func:`link_keys` gives."""
        return link_keys(self.tx, self.rx, self.high)


def usable_arcs(network: Network, hopping: Sequence[int] = ()) -> Arcs:
    """The arcs good enough to route on, ordered by sender. No ``hopping`` means all channels."""
    links = network.links
    own, reverse = np.arange(len(links)), links.reverses()
    one_way = own[reverse < 0]
    forward = np.append(own, one_way)
    backward = np.append(np.where(reverse < 0, own, reverse), one_way)
    tx, rx = np.append(links.src, links.dst[one_way]), np.append(links.dst, links.src[one_way])
    if network.trace is None:
        quality = mean = links.pdr[forward] * links.pdr[backward]
    else:
        over_time = round_trip_delivery(network.trace, forward, backward, hopping).mean(axis=1)
        quality = np.quantile(over_time, QUALITY_QUANTILE, axis=0, method="lower").astype(float)
        mean = over_time.mean(axis=0, dtype=float)
        quality = np.minimum(quality, mean).clip(max=MAX_TRACED_QUALITY)
    arcs = Arcs(
        tx, rx, links.high[forward], links.capacity[forward], quality, mean, forward, backward
    )
    best_first = np.argsort(-mean, kind="stable")
    best_first = best_first[mean[best_first] >= MIN_ROUTABLE_QUALITY]
    return arcs[best_first[np.unique(arcs.keys[best_first], return_index=True)[1]]]


def round_trip_delivery(
    trace: Trace, forward: Integers, backward: Integers, hopping: Sequence[int] = ()
) -> NDArray[np.float32]:
    """The chance of data and acknowledgement both arriving: shape (windows, channels, arcs)."""
    pdr = trace.on_channels(hopping)
    return pdr[:, :, forward] * pdr[:, :, backward]
