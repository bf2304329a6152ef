"""What each link can carry and how often it fails, as tables that the step draws from."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from airthrift.arrays import Floats
from airthrift.errors import InputError
from airthrift.mesh.network import RADIOS, round_trip_delivery
from airthrift.mesh.problem import Problem
from airthrift.radio.propagation import shannon_capacity_bps

_SHADOWING_LEVELS = 128


def capacity_levels(problem: Problem, fading: float | None) -> Floats:
    """Whole packets a slot, shape (links, equally likely levels): Wang et al., Eq. 31 and 33."""
    network, hops = problem.network, problem.routes.hops
    if fading is None:
        return np.floor(hops.capacity)[:, None]
    snr_db = network.links.snr_db[hops.forward]
    if np.isnan(snr_db[~hops.high]).any() or np.isnan(snr_db).all():
        raise InputError(
            f"{network.name}: fading needs the signal-to-noise ratio of each low-speed link. "
            "Generated networks have it, and a JSON network may give it as snr_db"
        )
    radio = network.radio or RADIOS["paper"]
    shadowing_db = radio.shadowing_db * ndtri(
        (np.arange(_SHADOWING_LEVELS) + 0.5) / _SHADOWING_LEVELS
    )
    capacity_bps = shannon_capacity_bps(
        snr_db[:, None] + shadowing_db, radio.bandwidths_hz(hops.high)[:, None]
    )
    typical = capacity_bps if hops.high.all() else capacity_bps[~hops.high]
    packets = np.round(fading * capacity_bps / np.nanmedian(typical))
    limit = np.where(hops.high, np.floor(hops.capacity), np.inf)[:, None]
    levels: Floats = np.fmin(packets, limit)
    levels[:, -1] = levels[:, -1].clip(min=1)  # no link of a route is shut for good
    return levels


def delivery_table(problem: Problem, hopping: Sequence[int] = ()) -> Floats:
    """The chance that a transmission is acknowledged, shape (windows, hopping steps, links)."""
    network, hops = problem.network, problem.routes.hops
    if network.trace is None:
        pdr = network.links.pdr
        return (pdr[hops.forward] * pdr[hops.backward])[None, None]
    table = round_trip_delivery(network.trace, hops.forward, hops.backward, hopping)
    return np.ascontiguousarray(table, np.float64)
