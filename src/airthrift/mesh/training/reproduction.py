"""The paper's experiment, as seeded functions from plain parameters to flat rows."""

from dataclasses import dataclass, replace
from functools import cache

from numpy.typing import ArrayLike

from airthrift.arrays import Floats
from airthrift.checks import require_choice
from airthrift.mesh.deployment import Placement
from airthrift.mesh.learned.models import Net
from airthrift.mesh.problem import Policy, Problem, Scheduler, SlotState
from airthrift.mesh.schedulers.learned import PaperScheduler
from airthrift.mesh.schedulers.weighted import Exact, Greedy
from airthrift.mesh.training.loop import run_course
from airthrift.mesh.training.paper_setting import (
    ARCHITECTURES,
    architecture_named,
    paper_deployment,
    training_deployments,
)
from airthrift.mesh.training.primal_dual import DEFAULT_STEPS, PrimalDualCourse

_SOLVERS: dict[str, Scheduler] = {"greedy": Greedy(), "optimum": Exact()}

MODELS = (*ARCHITECTURES, *_SOLVERS)
MEASURES = ("throughput", "scheduled_data", "capacity_violation", "interference_violation")
"""In bytes a slot, but the last in pairs of links a slot."""


def reproduce(
    *,
    seed: int,
    model: str,
    placement: Placement,
    training_seed: int = 0,
    steps: int = DEFAULT_STEPS,
    slots: int = 100,
) -> list[dict[str, object]]:
    """One of ``MODELS`` on the deployment of ``seed``: a row for each output, decoded and raw.

    A process trains each model once for each ``training_seed`` and number of ``steps``.
    """
    require_choice("the model", model, MODELS)
    scenario = paper_deployment(placement, seed, slots)
    expected = scenario.levels.mean(axis=1)
    if model in _SOLVERS:
        outputs = {"decoded": _AsPrinted(_SOLVERS[model], expected)}
    else:
        net = _trained(model, training_seed, steps)
        outputs = {
            "decoded": _AsPrinted(PaperScheduler(net), expected),
            "raw": _AsPrinted(PaperScheduler(net, is_raw=True), expected, is_enforced=False),
        }
    rows = []
    for output, scheduler in outputs.items():
        measures = scenario.run(scheduler, seed).measures()
        rows.append({"output": output, **{name: measures[name] for name in MEASURES}})
    return rows


@cache
def _trained(architecture: str, seed: int, steps: int) -> Net:
    course = PrimalDualCourse(training_deployments(seed), architecture_named(architecture))
    return run_course(course, steps, seed).model.net


@dataclass(frozen=True, eq=False)
class _AsPrinted:
    """Eq. 1 and 3: a link is worth its data, and its sender knows only the expected capacity."""

    scheduler: Scheduler
    expected: Floats
    is_enforced: bool = True
    """Withhold links with more data than that. A raw policy has to learn to."""

    def start(self, problem: Problem, seed: int) -> Policy:
        policy = self.scheduler.start(problem, seed)

        def choose(state: SlotState) -> ArrayLike:
            fits = state.queue <= self.expected if self.is_enforced else True
            return policy(replace(state, capacity=self.expected, weight=1.0 * state.queue * fits))

        return choose
