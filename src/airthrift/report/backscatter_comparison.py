"""The report of ``backscatter compare``."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from airthrift.backscatter.link import Observation
from airthrift.report.charts import chart
from airthrift.report.page import render
from airthrift.statistics import Estimate


def comparison_page(
    result: Mapping[str, Any], traces: Mapping[str, Sequence[Observation]], target: float
) -> str:
    """``result`` holds a comparison's fields, and ``traces`` the intervals of its first room."""
    energy = "RF" if result["reader_profile"] == "rf" else "supply"
    bars = chart(partial(_draw_bars, result["controllers"], energy), width_in=11.4)
    course = (
        chart(partial(_draw_course, traces, target), width_in=11.4, height_in=5.5) if traces else ""
    )
    return render("backscatter_comparison.html", energy=energy, bars=bars, course=course, **result)


def _draw_bars(
    controllers: Mapping[str, Mapping[str, Estimate]], energy: str, figure: Figure
) -> None:
    titles = {
        "mean_power_w": f"mean {energy} power (W)",
        "gain": "bits per joule, over MobiRate's",
        "goodput_ratio": "goodput over the objective",
    }
    colours = ["C0" if name == "airthrift" else "#aab3bf" for name in controllers]
    for axes, (measure, title) in zip(
        figure.subplots(1, 3, sharey=True), titles.items(), strict=True
    ):
        means, spreads = np.nan_to_num(
            np.array([each[measure][:2] for each in controllers.values()], float)
        ).T
        axes.barh(list(controllers), means, xerr=spreads, color=colours)
        axes.set_xlabel(title)
        axes.grid(axis="y", visible=False)
    axes.axvline(1.0, color="black", linewidth=0.8)
    axes.invert_yaxis()


def _draw_course(
    traces: Mapping[str, Sequence[Observation]], target: float, figure: Figure
) -> None:
    power, duty, goodput = figure.subplots(3, 1, sharex=True)
    for name, intervals in traces.items():
        edges_s = np.cumsum([0.0, *(seen.elapsed_s for seen in intervals)])
        reads = np.cumsum([seen.total_reads for seen in intervals])
        style = {"baseline": None, "linewidth": 1.2, "zorder": 3 if name == "airthrift" else 2}
        power.stairs([seen.setting.power_dbm for seen in intervals], edges_s, label=name, **style)
        duty.stairs([100 * seen.carrier_s / seen.elapsed_s for seen in intervals], edges_s, **style)
        goodput.plot(edges_s[1:], reads / edges_s[1:], linewidth=1.2)
    goodput.axhline(target, color="black", linewidth=0.8)
    power.set_ylabel("power (dBm)")
    duty.set(ylabel="carrier on (%)", ylim=(0, 105))
    goodput.set(ylabel="mean reads/s so far", xlabel="link time (s)", ylim=(0, 2.5 * target))
    figure.legend(loc="outside upper center", ncols=len(traces))
