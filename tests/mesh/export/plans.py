"""Plans for the export tests, and what each node should make of them."""

from dataclasses import replace

from airthrift import mesh
from tests.mesh.networks import network_of

HOSTILE = [
    "*/ int broken; /*",
    '"]); process.exit(3); //',
    "line\nbreak\\",
    "??/",
    "$(touch owned); `id`",
    "=cmd|' /C calc'!A0",
    "</script>\u2028",
]


def hostile_plan():
    """A star whose nodes have names that would be code, if they were pasted."""
    network = network_of("a-s b-s c-s d-s e-s f-s g-s")
    return mesh.plan(replace(network, ids=(*HOSTILE, "s")))


def addresses_of(plan):
    return {node: bytes([2, 0, 0, 0, 0, 0, 7, number]) for number, node in enumerate(plan.ids)}


def cells_of(plan, node):
    """The low-speed cells of one node, as (slot, channel, direction, neighbour)."""
    cells = plan.cells
    rows = zip(cells.slot, cells.channel, plan.names(cells.tx), plan.names(cells.rx), strict=True)
    return sorted(
        (int(slot), int(channel), *(("tx", rx) if tx == node else ("rx", tx)))
        for (slot, channel, tx, rx), high in zip(rows, cells.high, strict=True)
        if node in (tx, rx) and not high
    )


def parents_of(plan):
    low = ~plan.hops.high
    return dict(zip(plan.names(plan.hops.tx[low]), plan.names(plan.hops.rx[low]), strict=True))
