"""``mesh compare``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from airthrift.api.mesh.scenarios import Settings, notices_of, read_scenario, setting_of
from airthrift.api.mesh.setup import Setup
from airthrift.api.outputs import protect, write_with_report
from airthrift.files.documents import dump_rows
from airthrift.mesh import comparison
from airthrift.mesh.network import Network
from airthrift.mesh.problem import Scheduler
from airthrift.mesh.schedulers.registry import scheduler_named
from airthrift.progress import Progress, silent

RESULT_FILE = "comparison.json"
COMPARED = ("maxweight", "backpressure", "greedy", "csma", "near-sink", "hetgnn")


@dataclass(frozen=True, eq=False)
class Compared:
    """Several runs of several schedulers."""

    network: Network
    setting: dict[str, Any]
    comparison: comparison.Comparison
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """For each scheduler, the mean of each measure and, under ``ci95``, its half-width."""
        schedulers = {
            name: {
                **{key: value.mean for key, value in summary.items()},
                "ci95": {key: value.half_width for key, value in summary.items()},
            }
            for name, summary in self.comparison.summary.items()
        }
        return {**self.setting, "baseline": self.comparison.baseline, "schedulers": schedulers}

    def write(self, folder: str | Path) -> None:
        """Write ``comparison.json`` and ``report.html``."""
        from airthrift.report.mesh_simulation import simulation_report

        report = simulation_report(self.network, self.setting, self.comparison, self.notices)
        write_with_report(folder, RESULT_FILE, dump_rows(self.to_json()), report)


def compare(
    file: str | Path,
    schedulers: Sequence[str] | Mapping[str, Scheduler] | None = None,
    setup: Setup | None = None,
    *,
    runs: int = 10,
    seed: int = 0,
    output: str | Path | None = None,
    progress: Progress = silent,
    **settings: Unpack[Settings],
) -> Compared:
    """Run each scheduler on the same random numbers. The first is the baseline."""
    protect(file, output, RESULT_FILE)
    if not isinstance(schedulers, Mapping):
        schedulers = {name: scheduler_named(name) for name in schedulers or COMPARED}
    scenario = read_scenario(file, setup, settings, seed, progress)
    compared = comparison.compare(scenario, schedulers, runs, seed, progress)
    setting = setting_of(scenario, seed) | {"runs": runs}
    result = Compared(scenario.problem.network, setting, compared, notices_of(scenario, compared))
    if output is not None:
        result.write(output)
    return result
