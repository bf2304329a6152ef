"""The report on a study: for each experiment, means with their 95% intervals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from airthrift.report.page import render
from airthrift.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CHARTS = 4
_MOST_SERIES = 10
_MOST_BARS = 40


@dataclass(frozen=True)
class Section:
    """One experiment's results."""

    name: str
    note: str
    fixed: dict[str, Any]
    factors: list[str]
    measures: list[str]
    unknown_measures: list[str]
    estimates: dict[tuple[Any, ...], dict[str, Estimate]]
    """By the values of ``factors``, then by measure."""
    failures: list[tuple[dict[str, Any], str]]


def study_report(title: str, sections: Sequence[Section]) -> str:
    """One offline page."""
    return render("study.html", title=title, sections=[(each, _charts(each)) for each in sections])


def _charts(section: Section) -> str:
    """Lines along the numeric factor with the most values or, if there is none, bars."""
    from airthrift.report.charts import chart

    settings = list(section.estimates)
    levels = [{setting[factor] for setting in settings} for factor in range(len(section.factors))]
    numeric = [f for f, values in enumerate(levels) if all(type(v) in (int, float) for v in values)]
    along = max(numeric, key=lambda factor: len(levels[factor]), default=None)
    if along is not None and len({_without(each, along) for each in settings}) > _MOST_SERIES:
        along = None
    if (
        not section.measures
        or not section.factors
        or (along is None and len(settings) > _MOST_BARS)
    ):
        return ""
    rows = (min(len(section.measures), _MOST_CHARTS) + 1) // 2
    height_in = 3.2 if along is not None else 0.9 + 0.22 * len(settings)
    return chart(partial(_draw, section, along), 10.0, rows * height_in + 0.4)


def _draw(section: Section, along: int | None, figure: "Figure") -> None:
    measures = section.measures[:_MOST_CHARTS]
    for number, measure in enumerate(measures, start=1):
        axes = figure.add_subplot((len(measures) + 1) // 2, min(len(measures), 2), number)
        axes.set_title(measure, fontsize=10)
        points = {
            setting: (each[measure].mean or 0.0, each[measure].half_width or 0.0)
            for setting, each in section.estimates.items()
            if each[measure].runs
        }
        if along is None:
            means, errors = ([point[part] for point in points.values()] for part in (0, 1))
            labels = [_label(section.factors, setting) for setting in points]
            axes.barh(range(len(points)), means, xerr=errors, tick_label=labels or None)
            axes.invert_yaxis()
        else:
            _draw_lines(axes, section.factors, along, points)
    if along is not None and len(section.factors) > 1:
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4
        )


def _draw_lines(
    axes: "Axes", factors: list[str], along: int, points: dict[tuple[Any, ...], tuple[float, float]]
) -> None:
    series = defaultdict(list)
    for setting, point in points.items():
        series[_without(setting, along)].append((setting[along], *point))
    for others, line in series.items():
        x, means, errors = zip(*sorted(line), strict=True)
        label = _label(_without(tuple(factors), along), others)
        axes.errorbar(x, means, errors, marker="o", markersize=4, capsize=2, label=label)
    axes.set_xlabel(factors[along])


def _without(values: tuple[Any, ...], position: int) -> tuple[Any, ...]:
    return values[:position] + values[position + 1 :]


def _label(factors: Sequence[str], setting: tuple[Any, ...]) -> str:
    pairs = zip(factors, setting, strict=True)
    return ", ".join(
        value if isinstance(value, str) else f"{name} {value}" for name, value in pairs
    )[:60]
