"""``mesh upgrade``."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from airthrift.api.mesh.planning import Options, Planned, chosen_options
from airthrift.api.outputs import protect
from airthrift.files.atomic import write_file
from airthrift.files.documents import dump_rows
from airthrift.mesh import placement
from airthrift.mesh.formats import read_network, write_network
from airthrift.mesh.slotframe import plan_json
from airthrift.progress import Progress, silent

ADVICE_FILE = "upgrade.json"
NETWORK_FILE = "upgraded-network.json"


@dataclass(frozen=True)
class Upgraded:
    """Where to put second radios, and the plan for the network that has them."""

    advice: placement.Advice
    planned: Planned

    def to_json(self) -> dict[str, Any]:
        """The advice as plain data."""
        advice = self.advice
        return {
            "format": "airthrift-upgrade",
            "version": 1,
            "nodes": list(advice.chosen.nodes),
            "data_slots_before": advice.before.data_slots,
            "data_slots_after": advice.chosen.data_slots,
            "transmissions_before": advice.before.transmissions,
            "transmissions_after": advice.chosen.transmissions,
            "interval_s": advice.interval_s,
            "needed_for_interval": None if advice.needed is None else len(advice.needed.nodes),
            "steps": [asdict(step) | {"nodes": list(step.nodes)} for step in advice.steps],
        }

    def write(self, folder: str | Path) -> None:
        """Write the advice, the upgraded network, its plan and the report."""
        from airthrift.report.mesh_upgrade import upgrade_report

        self.planned.write(folder, upgrade_report(self.advice, self.planned.failure_points))
        write_network(self.advice.network, Path(folder) / NETWORK_FILE)
        write_file(Path(folder) / ADVICE_FILE, dump_rows(self.to_json()))


def upgrade(
    file: str | Path,
    count: int | None = None,
    options: Options = None,
    *,
    sinks: Iterable[str] = (),
    range_m: float | None = None,
    interference_range_m: float | None = None,
    output: str | Path | None = None,
    progress: Progress = silent,
) -> Upgraded:
    """Choose ``count`` nodes for a second radio, or as few as the options' interval needs."""
    protect(file, output, plan_json.FILE_NAME, NETWORK_FILE, ADVICE_FILE)
    progress("reading", 0.0)
    network = read_network(
        file, sinks=sinks, range_m=range_m, interference_range_m=interference_range_m
    )
    advice = placement.advise(network, count, chosen_options(options), progress=progress)
    result = Upgraded(advice, Planned(advice.network, advice.plan))
    if output is not None:
        progress("writing", 0.0)
        result.write(output)
    return result
