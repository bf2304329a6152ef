"""Where the links compete most: heavy cliques, and the core that may limit the network."""

import numpy as np

from airthrift.compiled import Bools, Floats, Indices, Integers, kernel


@kernel
def clique_loads(indptr: Integers, indices: Indices, demand: Floats) -> Floats:
    """For each link, the demand of a heavy clique around it, grown by taking the heaviest first.

    A link needs to know only its neighbours' demands and conflicts.
    """
    loads = demand.copy()
    candidates, marked_by = np.empty(len(demand), np.int32), np.full(len(demand), -1)
    for link in range(len(demand)):
        count = indptr[link + 1] - indptr[link]
        for place in range(count):
            candidates[place] = indices[indptr[link] + place]
        while count:
            member = candidates[0]
            for place in range(count):
                if demand[candidates[place]] > demand[member]:
                    member = candidates[place]
            loads[link] += demand[member]
            for edge in range(indptr[member], indptr[member + 1]):
                marked_by[indices[edge]] = member
            kept = 0
            for place in range(count):
                if marked_by[candidates[place]] == member:
                    candidates[kept] = candidates[place]
                    kept += 1
            count = kept
    return loads


@kernel
def crowded_core(
    indptr: Integers, indices: Indices, blocking: Floats, demand: Floats, time: float
) -> Bools:
    """Remove again and again each link that fits into ``time`` however its neighbours are placed.

    ``blocking`` is, for each edge, the share of the neighbour's sending that shuts the link out.
    """
    needed, in_core = demand.copy(), np.ones(len(demand), np.bool_)
    removed, count = np.empty(len(demand), np.int32), 0
    for link in range(len(demand)):
        for edge in range(indptr[link], indptr[link + 1]):
            needed[link] += blocking[edge] * demand[indices[edge]]
        if needed[link] <= time:
            in_core[link], removed[count] = False, link
            count += 1
    while count:
        count -= 1
        link = removed[count]
        for edge in range(indptr[link], indptr[link + 1]):
            other = indices[edge]
            needed[other] -= blocking[edge] * demand[link]
            if in_core[other] and needed[other] <= time:
                in_core[other], removed[count] = False, other
                count += 1
    return in_core
