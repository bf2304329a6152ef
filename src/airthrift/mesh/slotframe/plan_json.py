"""The plan file, described in docs/mesh-formats.md."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from airthrift.arrays import Bools, Indices, Integers
from airthrift.errors import InputError
from airthrift.files.documents import parse_json, require_format, validate
from airthrift.files.text import read_text
from airthrift.mesh.interference import Rule
from airthrift.mesh.network.links import Links, find_keys, link_keys
from airthrift.mesh.network.model import MAX_TRAFFIC
from airthrift.mesh.routing import Metric
from airthrift.mesh.slotframe.bounds import Bottleneck
from airthrift.mesh.slotframe.demand import MAX_CELLS, require_size
from airthrift.mesh.slotframe.figures import NodeFigures, hop_packets, node_figures
from airthrift.mesh.slotframe.options import Routing
from airthrift.mesh.slotframe.plan import SHARED_SLOT, Cells, Hops, Plan, Risk

FORMAT = "airthrift-plan"
VERSION = 1
FILE_NAME = "plan.json"

_MAX_BYTES = 128 * MAX_CELLS
_Integer = Annotated[int, Field(gt=-(2**31), lt=2**31)]
_Count = Annotated[int, Field(gt=0, lt=2**31)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Positive = Annotated[float, Field(gt=0)]
_FINITE = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Link(TypedDict):
    tx: str
    rx: str
    radio: Literal["low", "high"]


class _Hop(_Link):
    next: Annotated[int, Field(ge=0)] | None
    packets: Annotated[int, Field(ge=0, le=MAX_TRAFFIC)]
    quality: _Share
    delivery: _Share


class _Cell(_Link):
    slot: _Integer
    channel: _Integer
    hop: NotRequired[_Integer]


class _Node(TypedDict):
    id: str


class _Heard(TypedDict):
    src: list[_Integer]
    dst: list[_Integer]
    pdr: list[_Share]


@with_config(_FINITE)
class _Document(TypedDict):
    length: _Count
    channels: _Count
    hopping: Annotated[list[Annotated[int, Field(ge=0, lt=2**16)]], Field(min_length=1)]
    slot_ms: Annotated[float, Field(ge=1e-3, le=1e6)]
    interference: Rule
    delivery: _Share | None
    max_attempts: _Count
    headroom: Annotated[float, Field(ge=0, le=100)]
    technology: str
    range_m: _Positive | None
    interference_range_m: _Positive | None
    sinks_overridden: bool
    routing: Routing
    metric: Metric
    max_cells_per_node: _Count | None
    max_queue: _Count | None
    round_starts: Annotated[list[Annotated[int, Field(ge=0, le=MAX_CELLS)]], Field(min_length=1)]
    sinks: Annotated[list[str], Field(min_length=1)]
    unreachable: list[str]
    risks: list[Risk]
    bottlenecks: list[Bottleneck]
    nodes: list[_Node]
    routes: list[_Hop]
    cells: list[_Cell]
    heard: _Heard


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
    for cell in np.flatnonzero(cells.hop != _first_hop(plan.hops, _keys(cells))).tolist():
        entries[cell]["hop"] = int(cells.hop[cell])
    return entries


def _link_columns(plan: Plan, links: Hops | Cells) -> dict[str, Any]:
    ids, radios = np.array(plan.ids, object), np.array(["low", "high"], object)
    return {"tx": ids[links.tx], "rx": ids[links.rx], "radio": radios[links.high.astype(int)]}


def _rows(**columns: Any) -> list[dict[str, Any]]:
    values = [each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()]
    return [dict(zip(columns, row, strict=False)) for row in zip(*values, strict=True)]


def _keys(links: Hops | Cells) -> Integers:
    return link_keys(links.tx, links.rx, links.high)


def _first_hop(hops: Hops, keys: Integers) -> Integers:
    return find_keys(_keys(hops), keys)


def read_plan(path: str | Path) -> Plan:
    """Read a plan file, or the one in a folder. Whether it is right is for the verifier to say."""
    path = Path(path) / FILE_NAME if Path(path).is_dir() else path
    data = parse_json(read_text(path, _MAX_BYTES), path)
    require_format(data, FORMAT, VERSION, path)
    document = validate(_Document, data, path)
    # A name that the file does not list still gets a number, so that the verifier can report it.
    index: dict[str, int] = defaultdict(count().__next__)
    for name in [*(node["id"] for node in document["nodes"]), *document["sinks"]]:
        index[name]
    hops = _read_hops(document["routes"], index, path)
    cells = _read_cells(document["cells"], index, hops)
    plan = Plan(
        ids=tuple(index),
        sinks=tuple(document["sinks"]),
        unreachable=tuple(document["unreachable"]),
        risks=tuple(document["risks"]),
        hops=hops,
        cells=cells,
        length=document["length"],
        channels=document["channels"],
        hopping=tuple(document["hopping"]),
        slot_ms=document["slot_ms"],
        interference=document["interference"],
        delivery=document["delivery"],
        max_attempts=document["max_attempts"],
        headroom=document["headroom"],
        bottlenecks=tuple(document["bottlenecks"]),
        technology=document["technology"],
        range_m=document["range_m"],
        interference_range_m=document["interference_range_m"],
        sinks_overridden=document["sinks_overridden"],
        routing=document["routing"],
        metric=document["metric"],
        max_cells_per_node=document["max_cells_per_node"],
        max_queue=document["max_queue"],
        round_starts=tuple(sorted(document["round_starts"])),
        heard=_read_heard(
            document["heard"], [index[node["id"]] for node in document["nodes"]], path
        ),
    )
    require_size(int(hop_packets(plan).sum()))
    return plan


def _read_heard(heard: _Heard, numbers: list[int], path: str | Path) -> Links:
    src, dst, pdr = heard["src"], heard["dst"], heard["pdr"]
    if not len(src) == len(dst) == len(pdr) or not set(src + dst) <= set(range(len(numbers))):
        raise InputError(f"{path}: heard: needs three equally long lists, and places in nodes")
    return Links.of(np.take(numbers, src), np.take(numbers, dst), pdr)


def _read_links(entries: Sequence[_Link], index: dict[str, int]) -> tuple[Indices, Indices, Bools]:
    return (
        np.array([index[entry["tx"]] for entry in entries], np.int32),
        np.array([index[entry["rx"]] for entry in entries], np.int32),
        np.array([entry["radio"] == "high" for entry in entries], np.bool_),
    )


def _read_hops(entries: list[_Hop], index: dict[str, int], path: str | Path) -> Hops:
    for number, entry in enumerate(entries):
        if entry["next"] is not None and entry["next"] >= number:
            raise InputError(f"{path}: routes[{number}].next: must be the number of an earlier hop")
    return Hops(
        *_read_links(entries, index),
        np.array([-1 if hop["next"] is None else hop["next"] for hop in entries], np.int32),
        np.array([hop["packets"] for hop in entries], np.int64),
        np.array([hop["quality"] for hop in entries], np.float64),
        np.array([hop["delivery"] for hop in entries], np.float64),
    )


def _read_cells(entries: list[_Cell], index: dict[str, int], hops: Hops) -> Cells:
    entries = sorted(entries, key=lambda cell: cell["slot"])
    links = _read_links(entries, index)
    keys = link_keys(*links)
    named = np.array([cell.get("hop", -1) for cell in entries], np.int64).clip(-1, len(hops))
    hop = np.where(np.append(_keys(hops), -1)[named] == keys, named, _first_hop(hops, keys))
    return Cells(
        np.array([cell["slot"] for cell in entries], np.int32),
        np.array([cell["channel"] for cell in entries], np.int32),
        *links,
        hop.astype(np.int32),
    )
