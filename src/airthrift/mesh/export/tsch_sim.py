"""A TSCH-Sim scenario: its configuration, the script that installs the plan, and a trace."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np

from airthrift.errors import InputError
from airthrift.files.documents import dump_rows
from airthrift.mesh.export.bundle import MARK, Bundle, render_folder
from airthrift.mesh.export.motes import Fleet
from airthrift.mesh.interference import describing
from airthrift.mesh.network import Links, Network

FIRMWARE = "TSCH-Sim 20890b2 (September 2023)"
MAX_TRACE_ROWS = 5_000_000

_LEAST_DURATION_S, _LEAST_FRAMES, _DRAIN_FRAMES = 600.0, 30, 5
_LOG_TOPICS = ("Main", "Node", "TSCH", "RPL", "Link", "Mobility")
_ERRORS, _WARNINGS = 1, 2


def tsch_sim_bundle(fleet: Fleet, perfect_links: bool, traced: Network | None) -> Bundle:
    """Links have their mean PDR, or follow the trace of ``traced``, or lose nothing."""
    config = _config(fleet)
    files = render_folder("tsch-sim", firmware=FIRMWARE, motes=fleet.motes)
    place = np.zeros(len(fleet.plan.ids), np.int64)
    place[fleet.nodes] = np.arange(1, len(fleet.nodes) + 1)
    heard = fleet.plan.heard
    heard = heard[(place[heard.src] > 0) & (place[heard.dst] > 0)]
    links = Links.of(place[heard.src], place[heard.dst], 1.0 if perfect_links else heard.pdr)
    if traced is None:
        config["CONNECTIONS"] = [
            {"FROM_ID": src, "TO_ID": dst, "LINK_MODEL": "Fixed", "LINK_QUALITY": pdr}
            for src, dst, pdr in zip(
                links.src.tolist(), links.dst.tolist(), links.pdr.tolist(), strict=True
            )
        ]
    else:
        config["TRACE_FILE"] = "replayed-links.k7"
        files["replayed-links.k7"] = _trace(fleet, links, traced, config["SIMULATION_DURATION_SEC"])
    notice = "the simulator numbers nodes from 1, sinks first; schedule.js lists their names"
    return Bundle(FIRMWARE, {"config.json": dump_rows(config).decode(), **files}, (notice,))


def _config(fleet: Fleet) -> dict[str, Any]:
    plan = fleet.plan
    return {
        "COMMENT": f"{MARK} for {FIRMWARE}",
        "SIMULATION_SCRIPT_FILE": "schedule.js",
        "SIMULATION_DURATION_SEC": max(_LEAST_DURATION_S, _LEAST_FRAMES * plan.frame_s),
        "RESULTS_DIR": "results",
        "LOG_LEVELS": {**dict.fromkeys(_LOG_TOPICS, _WARNINGS), "App": _ERRORS},
        # The minimal schedule is the plan's frame with its shared cell; the script adds the rest.
        "SCHEDULING_ALGORITHM": "6tischMin",
        "TSCH_SCHEDULE_CONF_DEFAULT_LENGTH": plan.length,
        "ROUTING_ALGORITHM": "NullRouting",
        # Nodes start joined and never drift. Without beacons, any collision is the plan's fault.
        "MAC_START_JOINED": True,
        "MAC_EB_PERIOD_SEC": 0,
        "MAC_KEEPALIVE_TIMEOUT_SEC": 0,
        "MAC_DESYNC_THRESHOLD_SEC": 0,
        "MAC_HOPPING_SEQUENCE": list(plan.hopping),
        "MAC_SLOT_DURATION_US": round(plan.slot_ms * 1000),
        "MAC_MAX_RETRIES": plan.max_attempts - 1,
        "MAC_QUEUE_SIZE": fleet.most_buffers,
        "REPORT_AT": "frame start",
        "APP_PACKET_PERIOD_SEC": plan.frame_s,
        "APP_WARMUP_PERIOD_SEC": plan.frame_s,
        "APP_COOLDOWN_PERIOD_SEC": round(_DRAIN_FRAMES * plan.frame_s, 9),
        "NODE_TYPES": [{"NAME": "node", "START_ID": 1, "COUNT": len(fleet.motes)}],
    }


def _trace(fleet: Fleet, links: Links, network: Network, duration_s: float) -> str:
    """The trace's windows, squeezed into the run.

    The simulator keeps a link's last value until a row changes it, so lost bursts get rows too.
    """
    if network.trace is None:
        raise InputError(f"{network.name}: is no trace, so there is nothing to replay")
    hopping, number = fleet.plan.hopping, network.numbers(mote.id for mote in fleet.motes)
    ends = (number[end - 1].astype(np.int32) for end in (links.src, links.dst))
    pdr = np.pad(network.trace.on_channels(hopping), [(0, 0), (0, 0), (0, 1)])
    pdr = pdr[:, :, describing(network.links, *ends)]
    if len(pdr) * len(hopping) * len(links) > MAX_TRACE_ROWS:
        raise InputError(f"{network.name}: a replay is limited to {MAX_TRACE_ROWS:,} rows")
    # Trace files number nodes from 0.
    pairs = [f"{src - 1},{dst - 1}" for src, dst in zip(links.src, links.dst, strict=True)]
    rows = [f'{{"comment": "{MARK}"}}', "datetime,src,dst,channel,mean_rssi,pdr,tx_count"]
    for window, by_channel in enumerate(pdr):
        time = datetime(2020, 1, 1) + timedelta(seconds=round(window * duration_s / len(pdr)))
        rows += [
            f"{time.isoformat()}Z,{pair},{channel},-70,{value:.4g},100"
            for column, channel in enumerate(hopping)
            for pair, value in zip(
                pairs, by_channel[column % len(by_channel)].tolist(), strict=True
            )
        ]
    return "\n".join(rows) + "\n"
