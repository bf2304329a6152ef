"""Which nodes lie near each other."""

import numpy as np

from airthrift.arrays import Floats, Indices, Integers
from airthrift.errors import InputError
from airthrift.mesh.network.links import MAX_LINKS

# Nodes on a grid of exactly the range are in range, however their coordinates round.
ROUNDING = 1.0 + 1e-9


def pairs_within(positions_m: Floats, range_m: float) -> Integers:
    """Each pair of placed nodes at most ``range_m`` apart, once and in order: shape (pairs, 2)."""
    from scipy.spatial import KDTree

    if not 0 < range_m < np.inf:
        raise InputError(f"a range must be a positive number of metres, not {range_m}")
    placed = np.flatnonzero(~np.isnan(positions_m[:, 0]))
    tree = KDTree(positions_m[placed])
    sample = tree.data[:: max(1, tree.n // 500)]
    if (
        tree.n
        and tree.query_ball_point(sample, range_m, return_length=True).mean() * tree.n > MAX_LINKS
    ):
        raise InputError(
            f"a range of {range_m:g} m links these nodes more than the limit of "
            f"{MAX_LINKS:,} times; are the positions in metres?"
        )
    pairs: Integers = placed[tree.query_pairs(range_m * ROUNDING, output_type="ndarray")]
    return pairs[np.argsort(pairs[:, 0] * len(positions_m) + pairs[:, 1])]


def nearest(positions_m: Floats, nodes: Integers, targets: Integers) -> Integers:
    """The target closest to each node, or the first target where positions are unknown."""
    from scipy.spatial import KDTree

    is_placed = ~np.isnan(positions_m[:, 0])
    closest = np.full(len(nodes), targets[0])
    if is_placed[targets].any():
        targets = targets[is_placed[targets]]
        _, found = KDTree(positions_m[targets]).query(positions_m[nodes[is_placed[nodes]]])
        closest[is_placed[nodes]] = targets[found]
    return closest


def distances_m(
    positions_m: Floats, first: Indices | Integers, second: Indices | Integers
) -> Floats:
    """The distance between each pair of nodes."""
    lengths: Floats = np.linalg.norm(positions_m[first] - positions_m[second], axis=1)
    return lengths
