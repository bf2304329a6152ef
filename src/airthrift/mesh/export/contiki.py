"""A Contiki-NG project: the schedule as C tables, its configuration, and a small application."""

import math
from itertools import accumulate

import numpy as np

from airthrift.errors import InputError
from airthrift.mesh.export.bundle import Bundle, render_folder
from airthrift.mesh.export.motes import Fleet

FIRMWARE = "Contiki-NG 5.0"

_DEFAULT_CELLS, _DEFAULT_BUFFERS, _DEFAULT_NEIGHBOURS = 32, 8, 16
_MOST_BUFFERS = 128  # a neighbour's queue is a ring whose size is a power of two, held in a byte
_MOST_CHANNEL = _MOST_HOPS = 254
_SLOT_MS = 10.0


def contiki_bundle(fleet: Fleet) -> Bundle:
    """One firmware image serves all motes: each finds its part by its link-layer address."""
    plan, motes = fleet.plan, fleet.motes
    if fleet.most_buffers > _MOST_BUFFERS:
        raise InputError(
            f"{max(motes, key=lambda mote: mote.buffers).id!r} needs {fleet.most_buffers} packet "
            f"buffers, and {FIRMWARE} allows {_MOST_BUFFERS}; plan with --max-queue"
        )
    if max(plan.hopping) > _MOST_CHANNEL or fleet.clock_depth >= _MOST_HOPS:
        raise InputError(f"{FIRMWARE} holds a channel and a count of hops in one byte each")
    files = render_folder(
        "contiki-ng",
        firmware=FIRMWARE,
        plan=plan,
        motes=motes,
        first_cell=[0, *accumulate(len(mote.cells) for mote in motes)],
        **_settings(fleet),
    )
    notices = fleet.notices
    if plan.slot_ms != _SLOT_MS:
        notices += (
            f"the plan has slots of {plan.slot_ms:g} ms, but the platform sets the slot timing "
            "(usually 10 ms): choose it with TSCH_CONF_DEFAULT_TIMESLOT_TIMING",
        )
    return Bundle(FIRMWARE, files, notices)


def _settings(fleet: Fleet) -> dict[str, int]:
    """Contiki-NG's defaults, raised to what the plan needs or lowered to the plan's own limits."""
    plan = fleet.plan
    buffers = max(fleet.most_buffers, min(_DEFAULT_BUFFERS, plan.max_queue or _DEFAULT_BUFFERS))
    most_heard = int(np.bincount(plan.heard.src).max(initial=0))
    most_peers = max(len({cell.peer for cell in mote.cells}) for mote in fleet.motes)
    return {
        "cells": max(
            fleet.most_cells, min(_DEFAULT_CELLS, plan.max_cells_per_node or _DEFAULT_CELLS)
        ),
        "buffers": buffers,
        # A ring holds one packet fewer than its size, and one buffer is for beacons anyway.
        "ring": max(4, 1 << (buffers - 1).bit_length()),
        # Beside its peers, a mote's table holds a time source and the two broadcast queues.
        "neighbours": max(_DEFAULT_NEIGHBOURS, most_peers + 3),
        "hop_limit": max(64, min(_MOST_HOPS, len(fleet.motes))),
        "join_priority": max(32, fleet.clock_depth + 1),
        # With one shared cell a frame, this keeps about half of them free of beacons.
        "beacon_s": max(16, math.ceil(2 * most_heard * plan.frame_s)),
        "keepalive_s": max(12, math.ceil(2 * plan.frame_s)),
    }
