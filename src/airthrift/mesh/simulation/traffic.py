"""Packet arrivals. They are drawn apart from the scheduler, so every scheduler gets the same."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.mesh.problem import Problem
from airthrift.mesh.simulation.conditions import Traffic

MEAN_BURST = 8
PAPER_MULTI_LINK_FACTOR = 3.0
PAPER_DEVIATION = 0.25
"""The standard deviation of a slot's data at any node, as a share of the mean over nodes."""


class Arrivals(NamedTuple):
    """One entry a packet, in order of time."""

    slot: Integers
    link: Integers


Source = Callable[[int, int], Arrivals]
"""Gives the arrivals from one slot up to, but not in, another."""


def relative_rates(problem: Problem, traffic: Traffic, random: np.random.Generator) -> Floats:
    """The packets that start on each link, up to a common factor."""
    network, routes = problem.network, problem.routes
    rates = network.traffic
    if traffic == "paper":
        rates = rates * random.uniform(0.5, 1.5, len(network))
        rates = np.where(network.is_multi_link, PAPER_MULTI_LINK_FACTOR * rates, rates)
    return rates[routes.hops.tx] * routes.share


def traffic_source(traffic: Traffic, rates: Floats, random: np.random.Generator) -> Source:
    """Arrivals with a mean of ``rates`` packets a slot on each link."""
    kinds = {"poisson": _poisson, "periodic": _periodic, "bursty": _bursty, "paper": _paper}
    return kinds[traffic](rates, random)


def frame_source(packets: Integers, length: int) -> Source:
    """So many packets on each link at the start of every frame."""
    links = np.repeat(np.arange(len(packets)), packets)

    def draw(start: int, stop: int) -> Arrivals:
        starts = np.arange(start + -start % length, stop, length)
        return Arrivals(np.repeat(starts, len(links)), np.tile(links, len(starts)))

    return draw


def _poisson(rates: Floats, random: np.random.Generator) -> Source:
    def draw(start: int, stop: int) -> Arrivals:
        links = np.repeat(np.arange(len(rates)), random.poisson(rates * (stop - start)))
        return Arrivals(
            np.sort(random.integers(start, stop, len(links))), random.permutation(links)
        )

    return draw


def _bursty(rates: Floats, random: np.random.Generator) -> Source:
    bursts = _poisson(rates / MEAN_BURST, random)

    def draw(start: int, stop: int) -> Arrivals:
        slots, links = bursts(start, stop)
        sizes = random.geometric(1 / MEAN_BURST, len(slots))
        return Arrivals(np.repeat(slots, sizes), np.repeat(links, sizes))

    return draw


def _periodic(rates: Floats, random: np.random.Generator) -> Source:
    phase = random.random(len(rates))

    def draw(start: int, stop: int) -> Arrivals:
        so_far = np.floor(phase + rates * np.arange(start, stop + 1)[:, None])
        return _from_counts(np.diff(so_far, axis=0), start)

    return draw


def _paper(rates: Floats, random: np.random.Generator) -> Source:
    """A gamma variable has the paper's own mean and fixed variance, and is never negative."""
    variance = (PAPER_DEVIATION * rates[rates > 0].mean()) ** 2
    scale = np.divide(variance, rates, out=np.zeros_like(rates), where=rates > 0)

    def draw(start: int, stop: int) -> Arrivals:
        data = random.gamma(rates**2 / variance, scale, (stop - start, len(rates)))
        return _from_counts(np.floor(data + random.random(data.shape)), start)

    return draw


def _from_counts(counts: Floats, start: int) -> Arrivals:
    slots, links = np.nonzero(counts)
    sizes = counts[slots, links].astype(np.int64)
    return Arrivals(np.repeat(slots + start, sizes), np.repeat(links, sizes))
