"""Reading and checking the form of a plan file."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Annotated, Literal, NotRequired

import numpy as np
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from airthrift.arrays import Bools, Indices
from airthrift.errors import InputError
from airthrift.files.documents import Positive, Share, parse_json, require_format, validate
from airthrift.files.text import read_text
from airthrift.mesh.interference import Rule
from airthrift.mesh.network.links import Links, find_keys, link_keys
from airthrift.mesh.network.model import MAX_TRAFFIC
from airthrift.mesh.routing import Metric
from airthrift.mesh.slotframe.bounds import Bottleneck
from airthrift.mesh.slotframe.demand import MAX_CELLS, require_size
from airthrift.mesh.slotframe.figures import hop_packets
from airthrift.mesh.slotframe.options import Routing
from airthrift.mesh.slotframe.plan import Cells, Hops, Plan, Risk
from airthrift.mesh.slotframe.plan_json import FILE_NAME, FORMAT, VERSION

_MAX_BYTES = 128 * MAX_CELLS
_Integer = Annotated[int, Field(gt=-(2**31), lt=2**31)]
_Count = Annotated[int, Field(gt=0, lt=2**31)]
_FINITE = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Link(TypedDict):
    tx: str
    rx: str
    radio: Literal["low", "high"]


class _Hop(_Link):
    next: Annotated[int, Field(ge=0)] | None
    packets: Annotated[int, Field(ge=0, le=MAX_TRAFFIC)]
    quality: Share
    delivery: Share


class _Cell(_Link):
    slot: _Integer
    channel: _Integer
    hop: NotRequired[_Integer]


class _Node(TypedDict):
    id: str


class _Heard(TypedDict):
    src: list[_Integer]
    dst: list[_Integer]
    pdr: list[Share]


@with_config(_FINITE)
class _Document(TypedDict):
    length: _Count
    channels: _Count
    hopping: Annotated[list[Annotated[int, Field(ge=0, lt=2**16)]], Field(min_length=1)]
    slot_ms: Annotated[float, Field(ge=1e-3, le=1e6)]
    interference: Rule
    delivery: Share | None
    max_attempts: _Count
    headroom: Annotated[float, Field(ge=0, le=100)]
    technology: str
    range_m: Positive | None
    interference_range_m: Positive | None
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


def read_plan(path: str | Path) -> Plan:
    """Read a plan file, or the one in a folder. Whether it is right is for the verifier to say."""
    path = Path(path) / FILE_NAME if Path(path).is_dir() else path
    data = parse_json(read_text(path, _MAX_BYTES), f"{path}, as a plan")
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
    hop = np.where(np.append(hops.keys, -1)[named] == keys, named, find_keys(hops.keys, keys))
    return Cells(
        np.array([cell["slot"] for cell in entries], np.int32),
        np.array([cell["channel"] for cell in entries], np.int32),
        *links,
        hop.astype(np.int32),
    )
