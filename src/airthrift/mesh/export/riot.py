"""RIOT's OpenWSN port: shell commands for each mote, and the build settings that they need."""

from airthrift.errors import InputError
from airthrift.mesh.export.bundle import Bundle, render_folder
from airthrift.mesh.export.motes import Fleet, Mote

FIRMWARE = "RIOT 2026.07 with OpenWSN e2958a0"

_WRAPPED = (
    "icmpv6rpl_getPreferredParentEui64",
    "icmpv6rpl_getPreferredParentIndex",
    "icmpv6rpl_isPreferredParent",
    "openqueue_macGetUnicastPacket",
    "radio_setFrequency",
    "schedule_addActiveSlot",
    "schedule_removeActiveSlot",
    "sixtop_request",
)
_DEFAULT_CELLS, _DEFAULT_BUFFERS = 21, 20
_CONTROL_BUFFERS = 5  # OpenWSN keeps these from data
_MOST_ENTRIES = 255  # it counts through both tables in a byte
_CHANNELS = range(11, 27)
_SLOT_MS = 20.0


def riot_bundle(fleet: Fleet) -> Bundle:
    """The shared cell is OpenWSN's own minimal cell, which a mote learns from a beacon."""
    plan = fleet.plan
    cells = max(_DEFAULT_CELLS, fleet.most_cells)
    buffers = max(_DEFAULT_BUFFERS, fleet.most_buffers + _CONTROL_BUFFERS)
    if max(cells, buffers) > _MOST_ENTRIES:
        raise InputError(
            f"a mote needs {cells} cells and {buffers} packet buffers, and OpenWSN allows "
            f"{_MOST_ENTRIES} of each; plan with --max-cells-per-node and --max-queue"
        )
    if not set(plan.hopping) <= set(_CHANNELS):
        raise InputError("OpenWSN hops over channels 11 to 26 only; plan with --hopping")
    files = render_folder(
        "riot",
        firmware=FIRMWARE,
        plan=plan,
        motes=fleet.motes,
        cells=cells,
        buffers=buffers,
        wrapped=_WRAPPED,
    )
    files |= {f"cells/{mote.address.hex()}.txt": _commands(fleet, mote) for mote in fleet.motes}
    roots = [mote.address.hex(":") for mote in fleet.motes if mote.time_source < 0]
    notices = [*fleet.notices, f"make {', '.join(roots[:5])} the DAG root, and no other mote"]
    if other_exits := sum(mote.parent < 0 <= mote.time_source for mote in fleet.motes):
        notices.append(
            f"OpenWSN takes packets off the network only at its DAG root; at the {other_exits} "
            "other sinks and second radios, your application has to"
        )
    if plan.slot_ms != _SLOT_MS:
        notices.append(
            f"OpenWSN's slots last {_SLOT_MS:g} ms, so a frame takes "
            f"{plan.length * _SLOT_MS / 1000:g} s; plan with --slot-ms {_SLOT_MS:g} to match"
        )
    return Bundle(FIRMWARE, files, tuple(notices))


def _commands(fleet: Fleet, mote: Mote) -> str:
    """Commands alone, since the interactive shell knows no comments."""
    return "".join(
        f"openwsn cell add {cell.slot} {cell.channel} {'tx' if cell.sends else 'rx'} "
        f"{fleet.motes[cell.peer].address.hex(':')}\n"
        for cell in mote.cells
    )
