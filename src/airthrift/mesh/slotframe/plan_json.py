"""The content of a plan file, described in docs/mesh-formats.md."""

from dataclasses import asdict
from typing import Any

import numpy as np

from airthrift.mesh.network.links import find_keys
from airthrift.mesh.slotframe.figures import NodeFigures, node_figures
from airthrift.mesh.slotframe.plan import SHARED_SLOT, Cells, Hops, Plan

FORMAT = "airthrift-plan"
VERSION = 1
FILE_NAME = "plan.json"


def to_document(plan: Plan) -> dict[str, Any]:
    """The content of a plan file: the plan, and the figures that follow from it."""
    figures = node_figures(plan)
    return {
        "format": FORMAT,
        "version": VERSION,
        "data_slots": plan.data_slots,
        "lower_bound": plan.lower_bound,
        "length": plan.length,
        "channels": plan.channels,
        "hopping": list(plan.hopping),
        "slot_ms": plan.slot_ms,
        "frame_s": plan.frame_s,
        "packets_per_s": round(plan.packets_per_s, 3),
        "mean_latency_s": figures.mean_latency_s,
        "max_latency_s": figures.max_latency_s,
        "interference": plan.interference,
        "delivery": plan.delivery,
        "max_attempts": plan.max_attempts,
        "headroom": plan.headroom,
        "technology": plan.technology,
        "analysis_only": plan.analysis_only,
        "range_m": plan.range_m,
        "interference_range_m": plan.interference_range_m,
        "sinks_overridden": plan.sinks_overridden,
        "routing": plan.routing,
        "metric": plan.metric,
        "max_cells_per_node": plan.max_cells_per_node,
        "max_queue": plan.max_queue,
        "round_starts": list(plan.round_starts),
        "sinks": list(plan.sinks),
        "unreachable": list(plan.unreachable),
        "at_risk": list(plan.at_risk),
        "risks": [asdict(risk) for risk in plan.risks],
        "bottlenecks": [asdict(each) | {"nodes": list(each.nodes)} for each in plan.bottlenecks],
        "shared_cell": {"slot": SHARED_SLOT, "channel": 0},
        "nodes": _node_entries(plan, figures),
        "routes": _hop_entries(plan),
        "cells": _cell_entries(plan),
        "heard": {name: getattr(plan.heard, name).tolist() for name in ("src", "dst", "pdr")},
    }


def _node_entries(plan: Plan, figures: NodeFigures) -> list[dict[str, Any]]:
    return _rows(
        id=plan.ids,
        carried=figures.carried,
        latency_s=np.where(np.isnan(figures.latency_s), np.array(None), figures.latency_s.round(6)),
        duty_cycle=figures.duty_cycle.round(6),
        peak_queue=figures.peak_queue,
    )


def _hop_entries(plan: Plan) -> list[dict[str, Any]]:
    hops = plan.hops
    return _rows(
        **_link_columns(plan, hops),
        next=np.where(hops.next_hop < 0, np.array(None), hops.next_hop),
        packets=hops.own,
        quality=hops.quality.round(6),
        delivery=hops.delivery.round(6),
    )


def _cell_entries(plan: Plan) -> list[dict[str, Any]]:
    cells = plan.cells
    entries = _rows(slot=cells.slot, channel=cells.channel, **_link_columns(plan, cells))
    for cell in np.flatnonzero(cells.hop != find_keys(plan.hops.keys, cells.keys)).tolist():
        entries[cell]["hop"] = int(cells.hop[cell])
    return entries


def _link_columns(plan: Plan, links: Hops | Cells) -> dict[str, Any]:
    ids, radios = np.array(plan.ids, object), np.array(["low", "high"], object)
    return {"tx": ids[links.tx], "rx": ids[links.rx], "radio": radios[links.high.astype(int)]}


def _rows(**columns: Any) -> list[dict[str, Any]]:
    values = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    return [dict(zip(columns, row, strict=False)) for row in zip(*values, strict=True)]
