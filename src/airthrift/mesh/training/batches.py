"""Batches of networks with one fixed shape, so that training compiles once."""

from collections.abc import Sequence

import numpy as np

from airthrift.arrays import Integers
from airthrift.mesh.learned.graph import HetGraph


class Batcher:
    """``room`` is the nodes, edges, links and conflicts of a batch. Each network fits alone."""

    def __init__(self, graphs: Sequence[HetGraph], room: Sequence[int]) -> None:
        self._sizes = np.array([graph.sizes for graph in graphs])
        self.room: list[int] = np.maximum(room, self._sizes.max(axis=0) + 1).tolist()

    def fitting(self, candidates: Integers) -> Integers:
        """As many of these networks, from the first on, as fit."""
        fits = (np.cumsum(self._sizes[candidates], axis=0) < self.room).all(axis=1)
        return candidates[: fits.sum()]
