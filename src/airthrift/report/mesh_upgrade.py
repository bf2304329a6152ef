"""The report on upgrade advice: the plan's report, with the chosen nodes and what each one buys."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from airthrift.mesh.failures import FailurePoint
from airthrift.mesh.placement import Advice
from airthrift.report.charts import chart
from airthrift.report.mesh_plan import plan_report


def upgrade_report(advice: Advice, failure_points: Sequence[FailurePoint] = ()) -> str:
    """One offline page."""
    return plan_report(
        advice.network,
        advice.plan,
        failure_points=failure_points,
        ringed=advice.chosen.nodes,
        template="mesh_upgrade.html",
        upgrade=advice,
        gains=chart(lambda figure: _draw_gains(figure, advice), height_in=2.6),
    )


def _draw_gains(figure: Figure, advice: Advice) -> None:
    counts = [len(step.nodes) for step in advice.steps]
    frames, energy = figure.subplots(1, 2)
    frames.plot(counts, [step.frame_s for step in advice.steps], "o-")
    frames.set_title("Shortest reporting interval (s)", loc="left", fontsize=10)
    if advice.interval_s is not None:
        frames.axhline(advice.interval_s, color="#d1342f", linestyle="--", label="required")
        frames.legend()
    energy.plot(counts, [step.transmissions for step in advice.steps], "o-")
    energy.set_title("Low-speed transmissions a frame", loc="left", fontsize=10)
    for axes in (frames, energy):
        axes.set(xlabel="second radios added", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
