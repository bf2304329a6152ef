"""The report on a training: its loss, its constraints and its multipliers, step by step."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from airthrift.report.charts import chart
from airthrift.report.page import render

_MOST_POINTS = 100


def training_report(facts: Mapping[str, Any], history: Mapping[str, Sequence[float]]) -> str:
    """One offline page with a chart for each figure in ``history``."""
    charts = [
        chart(partial(_draw, name=name, values=values), 5.2, 2.8)
        for name, values in history.items()
    ]
    return render("mesh_training.html", facts=facts, charts=charts)


def _draw(figure: Figure, name: str, values: Sequence[float]) -> None:
    parts = np.array_split(np.arange(len(values)), min(len(values), _MOST_POINTS))
    means = [np.mean(values[part[0] : part[-1] + 1]) for part in parts]
    axes = figure.subplots()
    axes.plot([part[-1] + 1 for part in parts], means, marker="." if len(parts) < 10 else None)
    axes.set(title=name, xlabel="step")
