"""What ``mesh simulate`` and ``mesh compare`` run, and how their results describe it."""

from pathlib import Path
from typing import Any, TypedDict

from airthrift.api.mesh.setup import Setup
from airthrift.mesh import comparison
from airthrift.mesh.network import Network
from airthrift.mesh.simulation import Conditions, Scenario, Traffic
from airthrift.progress import Progress


class Settings(TypedDict, total=False):
    """The fields of :class:`airthrift.mesh.Conditions`, each of which may be left out."""

    load: float
    slots: int
    traffic: Traffic
    buffer: int | None
    retries: int | None
    wait_limit: int | None
    fading: float | None


def read_scenario(
    file: str | Path, setup: Setup | None, settings: Settings, seed: int, progress: Progress
) -> Scenario:
    conditions = Conditions(**settings)
    progress("reading", 0.0)
    problem = (setup or Setup()).problem(file)
    progress("finding load 1", 0.0)
    return Scenario.of(problem, conditions, seed)


def common_setting(
    network: Network, conditions: Conditions, channels: int, seed: int
) -> dict[str, Any]:
    return {
        "basis": "simulated" if network.trace is None else "replayed",
        "slots": conditions.slots,
        "channels": channels,
        "buffer": conditions.buffer_packets,
        "retries": conditions.retries,
        "seed": seed,
    }


def setting_of(scenario: Scenario, seed: int) -> dict[str, Any]:
    problem, conditions = scenario.problem, scenario.conditions
    return common_setting(problem.network, conditions, problem.channels, seed) | {
        "load": conditions.load,
        "traffic": conditions.traffic,
        "fading": conditions.fading,
        "load_1_packets_per_slot": float(scenario.rates.sum() / conditions.load),
        "load_1_proved": bool(scenario.capacity.is_proved),
        "unreachable": list(problem.network.names(problem.routes.unreachable)),
    }


def notices_of(scenario: Scenario, compared: comparison.Comparison) -> tuple[str, ...]:
    notices = list(scenario.problem.network.notices)
    if cut_off := len(scenario.problem.routes.unreachable):
        notices.append(f"{cut_off} nodes have no route to a sink, and offer no packets")
    if not scenario.capacity.is_proved:
        notices.append("load 1 is what the most crowded regions sustain; it is not proved exact")
    for name, runs in compared.outcomes.items():
        if unproved := sum(run.unproved_choices for run in runs):
            notices.append(f"{name} took the best set it found, unproved, in {unproved} choices")
    return tuple(notices)
