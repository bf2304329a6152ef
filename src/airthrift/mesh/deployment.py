"""Random deployments, as in Section VI of Wang et al., at any size."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr

from airthrift.arrays import Bools, Floats
from airthrift.checks import require_choice
from airthrift.errors import InputError
from airthrift.mesh.network import RADIOS, Links, Network, Radio, geometry
from airthrift.mesh.network.model import MAX_NODES

Layout = Literal["uniform", "clustered", "corridor"]
Placement = Literal["uniform", "near", "far"]

_PAPER_SIDE_IN_RANGES = 4.0  # 100 m by 100 m at a range of 25 m, for 30 nodes
_PAPER_NODES = 30
_CORRIDOR_ASPECT = 16.0
_NODES_PER_CLUSTER = 60
_SITE_SHADOWING_DB = 3.0
_AUDIBLE_RANGES = 3.5
_MAX_REDRAWS = 300


@dataclass(frozen=True)
class Deployment:
    """What to generate. The defaults are the paper's experiment."""

    single_link: int = 24
    multi_link: int = 5
    sinks: int = 1
    radio: str = "paper"
    side_m: float | None = None
    """The side of a square of the area to fill; by default it keeps the paper's density."""
    range_m: float | None = None
    """The paper radio's communication and interference range."""
    layout: Layout = "uniform"
    placement: Placement = "uniform"
    """Multi-link nodes stand anywhere, or in the third nearest to or farthest from a sink."""
    high_capacity: int | None = None
    """Packets a slot on each high-speed link; ample by default."""
    connected: bool = True
    """Draw again the position of any node that is cut off from every sink."""

    def __post_init__(self) -> None:
        require_choice("the radio", self.radio, RADIOS)
        require_choice("the layout", self.layout, get_args(Layout))
        require_choice("the placement", self.placement, get_args(Placement))
        if min(self.single_link, self.multi_link, self.sinks - 1) < 0 or self.nodes > MAX_NODES:
            raise InputError(f"a deployment has at least one sink and at most {MAX_NODES:,} nodes")
        for name in ("side_m", "range_m", "high_capacity"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise InputError(f"{name} must be a positive number, not {getattr(self, name)}")
        if self.range_m and RADIOS[self.radio].required_snr_db is not None:
            raise InputError(f"the range of {self.radio} follows from its link budget")

    @property
    def nodes(self) -> int:
        """The number of nodes, sinks included."""
        return self.single_link + self.multi_link + self.sinks


def generate(deployment: Deployment | None = None, seed: int = 0) -> Network:
    """Draw a deployment. The sinks come first; ids are the numbers from 0."""
    deployment = deployment or Deployment()
    radio = RADIOS[deployment.radio]
    radio = replace(radio, range_m=deployment.range_m or radio.range_m)
    random = np.random.default_rng(seed)
    site = _Site.of(deployment, radio, random)
    positions_m = site.draw(deployment.nodes, random)
    is_sink = np.arange(deployment.nodes) < deployment.sinks
    is_multi_link = _choose_multi_link(deployment, positions_m, random)
    if deployment.connected:
        _connect(positions_m, is_sink | is_multi_link, site, radio.range_m, random)
    network = Network.of(
        [str(node) for node in range(deployment.nodes)],
        _low_speed_links(positions_m, radio, random),
        is_sink=is_sink,
        positions_m=positions_m,
        name=f"{radio.name} deployment, seed {seed}",
    )
    return replace(network, radio=radio).with_uplinks(
        np.flatnonzero(is_multi_link), deployment.high_capacity or np.inf
    )


@dataclass(frozen=True)
class _Site:
    size_m: Floats
    centres_m: Floats | None

    @classmethod
    def of(cls, deployment: Deployment, radio: Radio, random: np.random.Generator) -> "_Site":
        side_m = deployment.side_m or (
            _PAPER_SIDE_IN_RANGES * radio.range_m * math.sqrt(deployment.nodes / _PAPER_NODES)
        )
        stretch = math.sqrt(_CORRIDOR_ASPECT) if deployment.layout == "corridor" else 1.0
        size_m = np.array([side_m * stretch, side_m / stretch])
        if deployment.layout != "clustered":
            return cls(size_m, None)
        clusters = max(2, deployment.nodes // _NODES_PER_CLUSTER)
        return cls(size_m, random.uniform(0.1, 0.9, (clusters, 2)) * size_m)

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        positions_m: Floats = random.random((count, 2)) * self.size_m
        if self.centres_m is not None:
            clustered = random.random(count) < 0.75  # the rest join the clusters to each other
            spread_m = self.size_m / (5 * math.sqrt(len(self.centres_m)))
            around_m = random.normal(random.choice(self.centres_m, count), spread_m)
            positions_m[clustered] = around_m[clustered].clip(0, self.size_m)
        return positions_m.round(2)


def _choose_multi_link(
    deployment: Deployment, positions_m: Floats, random: np.random.Generator
) -> Bools:
    nodes = np.arange(deployment.sinks, deployment.nodes)
    if deployment.placement != "uniform":
        sinks = geometry.nearest(positions_m, nodes, np.arange(deployment.sinks))
        nodes = nodes[np.argsort(geometry.distances_m(positions_m, nodes, sinks))]
        nodes = nodes if deployment.placement == "near" else nodes[::-1]
        nodes = nodes[: max(deployment.multi_link, len(nodes) // 3)]
    is_multi_link = np.zeros(deployment.nodes, np.bool_)
    is_multi_link[random.choice(nodes, deployment.multi_link, replace=False)] = True
    return is_multi_link


def _connect(
    positions_m: Floats, is_exit: Bools, site: _Site, range_m: float, random: np.random.Generator
) -> None:
    """Move the nodes that reach no exit, until each is in range of a node that does."""
    from scipy.spatial import KDTree

    pairs = geometry.pairs_within(positions_m, range_m)
    shape = (len(positions_m), len(positions_m))
    _, part = connected_components(sparse.coo_array((np.ones(len(pairs)), pairs.T), shape), False)
    is_reached = np.isin(part, part[is_exit])
    for _ in range(_MAX_REDRAWS):
        cut_off = np.flatnonzero(~is_reached)
        if not len(cut_off):
            return
        positions_m[cut_off] = site.draw(len(cut_off), random)
        gap_m, _ = KDTree(positions_m[is_reached]).query(positions_m[cut_off])
        is_reached[cut_off] = gap_m <= range_m
    raise InputError("the area is too large for these nodes to form a connected network")


def _low_speed_links(positions_m: Floats, radio: Radio, random: np.random.Generator) -> Links:
    is_disc = radio.required_snr_db is None
    reach_m = radio.range_m * (1.0 if is_disc else _AUDIBLE_RANGES)
    first, second = geometry.pairs_within(positions_m, reach_m).T
    snr_db = radio.snr_db(geometry.distances_m(positions_m, first, second))
    if radio.required_snr_db is None:
        return Links.of(first, second, snr_db=snr_db.round(2)).both_ways()
    snr_db += random.normal(0.0, _SITE_SHADOWING_DB, len(snr_db))
    pdr = ndtr((snr_db - radio.required_snr_db) / radio.shadowing_db).round(3)
    return Links.of(first, second, pdr, snr_db=snr_db.round(2))[pdr >= 0.01].both_ways()
