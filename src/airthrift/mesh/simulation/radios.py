"""Keeping radios for the links that deserve them, while a slot still has channels to fill.

A set that is best for one channel includes every light link that fits. Such a link may take the
radio of a heavy one that lost only to interference, and that could send on the next channel.
"""

from airthrift.arrays import Bools, Floats
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.simulation.world import World


@bare_kernel
def spare_radios(world: World, selected: Bools, ranks: Floats) -> None:
    """Put off each selected link whose radio is worth more to a waiting link.

    The best link always stays, so no channel is left empty. ``ranks`` is 0 where none may send.
    """
    if world.run[0]["channel"] == world.run[0]["channels"] - 1:
        return
    best = 0.0
    for link in range(len(selected)):
        if selected[link] and not world.links[link]["high"]:
            best = max(best, ranks[link])
    for link in range(len(selected)):
        if selected[link] and ranks[link] < best:
            for edge in range(world.indptr[link], world.indptr[link + 1]):
                rival = world.indices[edge]
                if ranks[rival] > ranks[link] and _share_a_radio(world, link, rival):
                    selected[link] &= ranks[rival] <= _displaced(world, selected, ranks, rival)


@part
def _displaced(world: World, selected: Bools, ranks: Floats, link: int) -> float:
    """The worth of the selected links that hold this one's radios."""
    total = 0.0
    for edge in range(world.indptr[link], world.indptr[link + 1]):
        other = world.indices[edge]
        if selected[other] and _share_a_radio(world, link, other):
            total += ranks[other]
    return total


@part
def _share_a_radio(world: World, link: int, other: int) -> bool:
    ours, theirs = world.links[link], world.links[other]
    ends = theirs["tx"], theirs["rx"]
    return ours["tx"] in ends or ours["rx"] in ends
