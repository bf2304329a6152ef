"""How busy each link is, measured so that a bottleneck looks the same in a network of any size."""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats
from airthrift.mesh.problem import Problem
from airthrift.mesh.simulation.capacity import crowded_times

_SHARPNESS = 6
_REACH = 3
"""Steps in the conflict graph within which the busiest clique sets the unit."""


class Utilisation(NamedTuple):
    """Airtimes, over that of the busiest clique nearby."""

    own: Floats
    crowding: Floats
    """The airtime of the busiest clique that holds the link."""
    pressure: Floats
    """Near 1 on the links of a bottleneck, and near 0 elsewhere."""
    price: Floats
    """The logarithm of the bottleneck airtime that the link shuts out. It is highest where several
    bottlenecks overlap, and sending there serves all of them at once."""


def utilisation(problem: Problem) -> Utilisation:
    """What the routes' mean traffic asks of each link."""
    routes, conflicts = problem.routes, problem.conflicts
    carried = routes.carried(problem.network.traffic[routes.hops.tx] * routes.share)
    demand = carried / routes.hops.mean_quality * ~routes.hops.high
    times = crowded_times(problem, demand)
    peak = times.max(axis=0)
    one, other = problem.conflict_pairs
    for _ in range(_REACH):
        heard, peak = peak[other], peak.copy()
        np.maximum.at(peak, one, heard)
    peak = np.where(peak > 0, peak, 1.0)
    own, (clique, sender, receiver) = demand / peak, (times / peak) ** _SHARPNESS
    shut_out = (own * clique + conflicts @ (own * clique)) / problem.channels
    if problem.channels > 1:  # on one channel, a radio's links are a clique like any other
        shut_out += sender + receiver
    crowding = times.max(axis=0) / peak
    return Utilisation(own, crowding, crowding**_SHARPNESS, np.log(0.5 + shut_out))
