"""The report on a plan: the map, the slot-by-channel grid and the bottlenecks."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from airthrift.mesh.failures import FailurePoint
from airthrift.mesh.network import Network
from airthrift.mesh.replanning import Changes
from airthrift.mesh.slotframe import Plan
from airthrift.mesh.slotframe.figures import NodeFigures, hop_packets, node_figures
from airthrift.report.mesh_layout import layout
from airthrift.report.page import render

_MOST_CELLS_NAMED = 1_000_000
_BUSIEST_LISTED = 10
_CHANGES_RINGED = 200


def plan_report(
    network: Network,
    plan: Plan,
    *,
    failure_points: Sequence[FailurePoint] = (),
    changes: Changes | None = None,
    ringed: Sequence[str] = (),
    template: str = "mesh_plan.html",
    **context: object,
) -> str:
    """One offline page. ``template`` may extend the usual one; ``ringed`` nodes stand out."""
    if changes:
        ringed = [node.id for node in changes.nodes[:_CHANGES_RINGED]]
    figures = node_figures(plan)
    points, is_real = layout(network, plan)
    busiest = np.argsort(-figures.radio_cells, kind="stable")[:_BUSIEST_LISTED]
    drawing = {
        "nodes": _nodes(network, plan, figures, ringed),
        "x": points[:, 0].round(3).tolist(),
        "y": points[:, 1].round(3).tolist(),
        "isReal": is_real,
        "hops": {
            "tx": plan.hops.tx.tolist(),
            "rx": plan.hops.rx.tolist(),
            "next": plan.hops.next_hop.tolist(),
            "high": plan.hops.high.astype(int).tolist(),
            "packets": hop_packets(plan).tolist(),
        },
        "grid": _grid(plan),
    }
    return render(
        template,
        name=PurePath(network.name).name,
        notices=network.notices,
        plan=plan,
        figures=figures,
        busiest=busiest.tolist(),
        drawing=drawing,
        failure_points=failure_points,
        changes=changes,
        **context,
    )


def _nodes(
    network: Network, plan: Plan, figures: NodeFigures, ringed: Sequence[str]
) -> dict[str, Any]:
    is_multi_link = network.is_multi_link[network.numbers(plan.ids)]
    kinds = dict(zip(plan.ids, np.where(is_multi_link, "multi", "").tolist(), strict=True))
    for kind, names in [("risk", plan.at_risk), ("cut", plan.unreachable), ("sink", plan.sinks)]:
        kinds.update(dict.fromkeys(names, kind))
    return {
        "id": plan.ids,
        "kind": list(kinds.values()),
        "carried": figures.carried.tolist(),
        "duty": figures.duty_cycle.round(4).tolist(),
        "latency": np.nan_to_num(figures.latency_s).round(4).tolist(),
        "ringed": list(ringed),
    }


def _grid(plan: Plan) -> dict[str, Any]:
    """Cells counted by slot and row, where high-speed cells have a row below the channels."""
    cells = plan.cells
    rows = plan.channels + int(cells.high.any())
    square = cells.slot.astype(np.int64) * rows + np.where(cells.high, plan.channels, cells.channel)
    is_named = len(cells) <= _MOST_CELLS_NAMED
    return {
        "length": plan.length,
        "channels": plan.channels,
        "rows": rows,
        "counts": np.bincount(square, minlength=plan.length * rows).tolist(),
        "hops": cells.hop[np.argsort(square, kind="stable")].tolist() if is_named else [],
    }
