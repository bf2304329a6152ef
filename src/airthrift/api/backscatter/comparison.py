"""``backscatter compare``."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from airthrift.api.outputs import REPORT_FILE
from airthrift.backscatter.closed_loop import drive
from airthrift.backscatter.comparison import trials
from airthrift.backscatter.comparison.aggregation import aggregate
from airthrift.backscatter.comparison.oracle import Stage
from airthrift.backscatter.comparison.trials import Contest, Row
from airthrift.backscatter.control.energy import load_profile
from airthrift.backscatter.controllers import require_known
from airthrift.backscatter.link import MAX_LATENCY_S, Observation
from airthrift.backscatter.model import Model, read_model
from airthrift.backscatter.physics.scenario import load_scenario
from airthrift.checks import require_within
from airthrift.files.atomic import write_file
from airthrift.progress import Progress, silent
from airthrift.statistics import Estimate

MAX_RUNS, MAX_DURATION_S = 1000, 600.0
MEASURES = (
    "goodput_ratio",
    "bits_per_rf_joule",
    "bits_per_supply_joule",
    "mean_power_w",
    "gain",
    "score",
    "mean_delay_s",
    "tags_missed",
)


@dataclass(frozen=True)
class Comparison:
    """Each controller's measures over the rooms, and the ``rows`` of the single runs."""

    scenario: str
    objective: float
    reader_profile: str
    runs: int
    duration_s: float
    controllers: dict[str, dict[str, Estimate]]
    rows: list[Row]
    report: Path | None
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        controllers = {
            name: {key: value.mean for key, value in measures.items()}
            | {"intervals": {key: value.half_width for key, value in measures.items()}}
            for name, measures in self.controllers.items()
        }
        report = None if self.report is None else str(self.report)
        changes = {"controllers": controllers, "report": report, "notices": [*self.notices]}
        return {"source": "simulated", **vars(self), **changes}


def compare(
    scenario: str | Path = "office",
    objective: float = 0.3,
    *,
    controllers: Sequence[str] | None = None,
    reader_profile: str | Path | None = None,
    max_latency_s: float = MAX_LATENCY_S,
    runs: int = 5,
    duration_s: float = trials.DURATION_S,
    model: str | Path | None = None,
    seed: int = 0,
    output: str | Path | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Run each controller in ``runs`` simulated rooms, at a share of MobiRate's full-power goodput.

    Without a profile the energy is the carrier's own. ``output`` is the HTML report, or a folder
    for ``report.html``.
    """
    require_within("runs", runs, 1, MAX_RUNS)
    require_within("the duration", duration_s, 1, MAX_DURATION_S)
    names = [
        require_known(name, trials.NAMES) for name in dict.fromkeys(controllers or trials.NAMES)
    ]
    room, profile = load_scenario(scenario), load_profile(reader_profile or "rf")
    trained = None if model is None else read_model(model)
    contests, rows = [], []
    for run in range(runs):
        progress("comparing controllers", run / runs)
        contest = Contest.of(Stage(room, seed + run, duration_s), objective, profile, max_latency_s)
        contests.append(contest)
        rows += [
            {"controller": name, "seed": seed + run}
            | contest.measure(contest.controller(name, trained))
            for name in names
        ]
    silent_rooms = sum(not contest.baseline.reads for contest in contests)
    notices = [profile.note] if profile.note else []
    if silent_rooms:
        notices.append(f"in {silent_rooms} of {runs} rooms no tag can be read, even at full power")
    if objective > 1.0:
        notices.append("the objective is unreachable: it is above the goodput at full power")
    path = None if output is None else Path(output)
    if path is not None and path.suffix.lower() not in (".html", ".htm"):
        path /= REPORT_FILE
    estimates = aggregate(rows, "controller", MEASURES)
    facts = str(scenario), objective, profile.name, runs, duration_s
    result = Comparison(*facts, estimates, rows, path, tuple(notices))
    if path is not None:
        from airthrift.report.backscatter_comparison import comparison_page  # loads Matplotlib

        traces = _traces(contests[0], names, trained)
        write_file(path, comparison_page(vars(result), traces, contests[0].goal.reads_per_s))
    return result


def _traces(
    contest: Contest, names: list[str], model: Model | None
) -> dict[str, list[Observation]]:
    """The first room's intervals, for the controllers that move their power."""
    stage, goal = contest.stage, contest.goal
    return {
        name: [
            seen
            for _, seen in drive(
                stage.reader(), contest.controller(name, model), lambda _: goal, stage.duration_s
            )
        ]
        for name in names
        if name in ("airthrift", "rascatter", "feedback", "oracle")
    }
