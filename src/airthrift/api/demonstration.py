"""``demo``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from airthrift import mesh
from airthrift.api import backscatter
from airthrift.api.mesh.planning import Planned
from airthrift.api.outputs import REPORT_FILE
from airthrift.progress import Progress, silent

_SITE = mesh.Deployment(single_link=290, multi_link=4, sinks=6, side_m=210)
_CONTROLLERS = ("airthrift", "rascatter", "mobirate", "oracle")
_TARGET_READS_PER_S = 5.0


@dataclass(frozen=True)
class Demonstration:
    """A few figures from each half, all simulated, and where the reports are."""

    nodes: int
    data_slots: int
    lower_bound: int
    shortest_route_slots: int
    mesh_report: Path | None
    target_reads_per_s: float
    reads_per_s: float
    supply_w: dict[str, float]
    """Each controller's mean draw, at an objective of 30% of the goodput at full power."""
    backscatter_report: Path | None
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """The figures as plain data."""
        plain = {name: str(v) if isinstance(v, Path) else v for name, v in vars(self).items()}
        return {"source": "simulated", **plain}


def demo(
    output: str | Path | None = None, *, seed: int = 0, progress: Progress = silent
) -> Demonstration:
    """Plan a generated mesh and run a simulated RFID reader; ``output`` gets all their files."""
    mesh_folder, reader_folder = (
        None if output is None else Path(output) / half for half in ("mesh", "backscatter")
    )
    network = mesh.generate(_SITE, seed)
    planned = Planned(network, mesh.plan(network, mesh.PlanOptions(seed=seed), progress=progress))
    if mesh_folder:
        mesh.write_network(network, mesh_folder / "network.json")
        planned.write(mesh_folder)

    progress("running a simulated reader", 0.0)
    shared: dict[str, Any] = {"reader_profile": "m5e", "seed": seed, "output": reader_folder}
    run = backscatter.run("sim:office", _TARGET_READS_PER_S, **shared)
    compared = backscatter.compare(controllers=_CONTROLLERS, runs=3, progress=progress, **shared)
    return Demonstration(
        nodes=len(network),
        data_slots=planned.plan.data_slots,
        lower_bound=planned.plan.lower_bound,
        shortest_route_slots=mesh.plan(network, mesh.PlanOptions(routes="shortest")).data_slots,
        mesh_report=mesh_folder and mesh_folder / REPORT_FILE,
        target_reads_per_s=_TARGET_READS_PER_S,
        reads_per_s=run.summary.reads_per_s,
        supply_w={
            name: each["mean_power_w"].mean or 0.0 for name, each in compared.controllers.items()
        },
        backscatter_report=compared.report,
        notices=run.notices,
    )
