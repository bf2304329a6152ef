"""The report on one run or on a comparison of schedulers."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from airthrift.arrays import Floats, Integers
from airthrift.mesh.comparison import Comparison
from airthrift.mesh.network import Network
from airthrift.mesh.simulation import Outcome
from airthrift.report.charts import chart
from airthrift.report.page import render

_WORST_LISTED = 10
_CURVE_POINTS = 300
_WIDE_RANGE = 100
_WIDTH_IN = 11.0


def simulation_report(
    network: Network, setting: Mapping[str, Any], comparison: Comparison, notices: Sequence[str]
) -> str:
    """One offline page."""
    outcomes = comparison.outcomes
    return render(
        "mesh_simulation.html",
        name=PurePath(network.name).name,
        setting=setting,
        notices=notices,
        baseline=comparison.baseline,
        table=comparison.table(),
        delays=chart(partial(_draw_delays, outcomes=outcomes), _WIDTH_IN),
        backlog=chart(partial(_draw_backlog, outcomes=outcomes), _WIDTH_IN),
        nodes=chart(partial(_draw_nodes, outcomes=outcomes), _WIDTH_IN),
        worst=_worst_nodes(network, outcomes[comparison.baseline]) if len(outcomes) == 1 else [],
    )


def _draw_delays(figure: Figure, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
    axes = figure.subplots()
    for runs in outcomes.values():
        counts = np.zeros(max(len(run.delay_counts) for run in runs) + 1)
        for run in runs:
            counts[: len(run.delay_counts)] += run.delay_counts
        delays = np.unique(np.geomspace(1, len(counts) - 1, _CURVE_POINTS).round().astype(int))
        axes.step(delays, np.cumsum(counts)[delays] / max(counts.sum(), 1), where="post")
    axes.set_xscale("log")
    _plain_ticks(axes.xaxis)
    axes.set(xlabel="delay (slots)", ylabel="share of packets within it")
    _legend(figure, outcomes)


def _draw_backlog(figure: Figure, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
    axes = figure.subplots()
    for runs in outcomes.values():
        backlog = np.mean([run.backlog_history for run in runs], axis=0)
        axes.plot(np.linspace(0, runs[0].slots, len(backlog) + 1)[1:], backlog)
    _fit_scale(axes)
    axes.set(xlabel="slot", ylabel="packets queued")
    _legend(figure, outcomes)


def _draw_nodes(figure: Figure, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
    by_delay, by_delivery = figure.subplots(1, 2)
    ranks = np.linspace(0, 1, _CURVE_POINTS)
    for runs in outcomes.values():
        _, delivery, _, delay = _per_node(runs)
        if len(delay):
            by_delay.plot(ranks, np.quantile(delay, ranks, method="nearest"))
            by_delivery.plot(ranks, np.quantile(delivery, ranks, method="nearest"))
    _fit_scale(by_delay)
    by_delay.set(xlabel="nodes, quickest first", ylabel="mean delay (slots)")
    by_delivery.set(xlabel="nodes, worst first", ylabel="share delivered", ylim=(-0.02, 1.02))
    figure.legend(by_delay.lines, list(outcomes)[: len(by_delay.lines)], loc="outside right upper")


def _fit_scale(axes: Axes) -> None:
    """Logarithmic where one unstable queue would flatten all the others."""
    lowest, highest = axes.dataLim.intervaly
    if highest > _WIDE_RANGE * max(lowest, 1):
        axes.set_yscale("symlog", linthresh=1)
        _plain_ticks(axes.yaxis)


def _plain_ticks(axis: Axis) -> None:
    """A logarithmic axis is labelled in TeX by default, which the reports do not parse."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def _legend(figure: Figure, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
    figure.legend(figure.axes[0].lines, list(outcomes), loc="outside right upper")


def _per_node(runs: Sequence[Outcome]) -> tuple[Integers, Floats, Floats, Floats]:
    """The nodes that sent, their shares delivered and delivered on time, and their mean delays."""
    offered = np.sum([run.nodes.offered for run in runs], axis=0)
    senders = np.flatnonzero(offered)
    totals = np.sum(
        [
            (run.nodes.delivered, run.nodes.on_time, run.nodes.mean_delay_slots * run.nodes.offered)
            for run in runs
        ],
        axis=0,
    )
    delivery, on_time, delay = totals[:, senders] / offered[senders]
    return senders, delivery, on_time, delay


def _worst_nodes(
    network: Network, runs: Sequence[Outcome]
) -> list[tuple[str, float, float, float]]:
    senders, delivery, on_time, delay = _per_node(runs)
    worst = np.lexsort((-delay, on_time))[:_WORST_LISTED]
    return [(network.ids[senders[n]], delivery[n], on_time[n], delay[n]) for n in worst]
