"""``mesh export`` and ``mesh upgrade``."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from airthrift.api.mesh.planning import Options, Planned, chosen_options
from airthrift.errors import InputError
from airthrift.files.atomic import write_file
from airthrift.files.documents import dump_rows
from airthrift.mesh import placement
from airthrift.mesh.export import Bundle, Target, export_plan, read_addresses
from airthrift.mesh.formats import read_network, write_network
from airthrift.mesh.slotframe import read_plan
from airthrift.progress import Progress, silent

ADVICE_FILE = "upgrade.json"
NETWORK_FILE = "upgraded-network.json"


@dataclass(frozen=True)
class Exported:
    """The files for one target, and the folder that holds them, if any."""

    target: Target
    bundle: Bundle
    folder: Path | None

    def to_json(self) -> dict[str, Any]:
        """The names of the files; or their contents too, if they were written nowhere."""
        contents = {} if self.folder else {"contents": dict(self.bundle.files)}
        return {
            "target": self.target,
            "firmware": self.bundle.firmware,
            "files": list(self.bundle.files),
            "notices": list(self.bundle.notices),
            **contents,
        }


def export(
    plan_file: str | Path,
    to: Target,
    *,
    addresses: str | Path | None = None,
    perfect_links: bool = False,
    replay: str | Path | None = None,
    output: str | Path | None = None,
) -> Exported:
    """Export a plan. ``addresses`` is a table of ``id,address``, and ``replay`` a trace file."""
    bundle = export_plan(
        read_plan(plan_file),
        to,
        addresses=None if addresses is None else read_addresses(addresses),
        perfect_links=perfect_links,
        replay=None if replay is None else read_network(replay),
    )
    if output is None:
        return Exported(to, bundle, None)
    if addresses and Path(addresses).resolve() in (Path(output, n).resolve() for n in bundle.files):
        raise InputError(f"{addresses}: the export would replace it; export to another folder")
    bundle.write(output)
    return Exported(to, bundle, Path(output))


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
