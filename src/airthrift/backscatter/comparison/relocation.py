"""How soon a controller is back on target after its tag is carried to another room."""

import numpy as np

from airthrift.arrays import Bools, Floats
from airthrift.backscatter.closed_loop import drive, hold
from airthrift.backscatter.comparison.oracle import Stage
from airthrift.backscatter.comparison.trials import Contest, Row
from airthrift.backscatter.control.energy import load_profile
from airthrift.backscatter.link import Controller, Goal
from airthrift.backscatter.physics.scenario import Scenario, load_scenario
from airthrift.backscatter.readers.simulated import SimulatedReader
from airthrift.files.documents import validate

TOLERANCE, WINDOW_S = 0.07, 10.0
_BEFORE_S, _AFTER_S = 30.0, 60.0
_GRID_S = 0.25
_WINDOW_STEPS = round(WINDOW_S / _GRID_S)
_OTHER_ROOM = 2**31


def relocation(
    scenario: str,
    controller: str,
    objective: float,
    seed: int,
    origin: str = "office",
    motion: str | None = None,
    reader_profile: str = "rf",
) -> Row:
    """Settle in ``origin``, then go on in a room of ``scenario``, with no warning.

    The target is the objective's share of the weaker room's goodput, so both can meet it.
    ``motion`` replaces that of the second room. A time is None if it never comes.
    """
    profile = load_profile(reader_profile)
    arrival = load_scenario(scenario)
    if motion is not None:
        arrival = validate(Scenario, vars(arrival) | {"motion": motion}, scenario)
    first = Contest.of(
        Stage(load_scenario(origin), seed + _OTHER_ROOM, _BEFORE_S), objective, profile
    )
    second = Contest.of(Stage(arrival, seed, _AFTER_S), objective, profile)
    goal = Goal(min(first.goal.reads_per_s, second.goal.reads_per_s))
    moved = first.controller(controller)
    reader = first.stage.reader()
    hold(reader, moved, goal, _BEFORE_S)
    reader.move_to(arrival, seed)
    goodputs = _windowed_goodput(reader, moved, goal)
    errors = np.abs(goodputs / goal.reads_per_s - 1.0)
    reached_s, settled_s = reaching_s(errors), settling_s(errors)
    return {
        "scenario": scenario,
        "controller": controller,
        "objective": objective,
        "seed": seed,
        "target_reads_per_s": goal.reads_per_s,
        "reaching_s": reached_s,
        "settling_s": settled_s,
        "reached_in_5_s": _sooner(reached_s, 5.0),
        "reached_in_25_s": _sooner(reached_s, 25.0),
        "settled_in_5_s": _sooner(settled_s, 5.0),
        "variation": float(goodputs.std() / max(goodputs.mean(), 1e-9)),
        "late_error": float(errors[len(errors) // 2 :].mean()),
    }


def _windowed_goodput(reader: SimulatedReader, controller: Controller, goal: Goal) -> Floats:
    """The goodput over ``WINDOW_S`` from each quarter second, a cycle's reads spread over it.

    A WISP's reads come six at a time, which is more than the tolerance at low targets. So its
    charge towards the next burst counts as a part of that burst.
    """
    start_s, delivered = reader.time_s, 0
    course = [(0.0, reader.stored_reads())]
    for _, seen in drive(reader, controller, lambda _: goal, _AFTER_S):
        delivered += seen.total_reads
        course.append((reader.time_s - start_s, delivered + reader.stored_reads()))
    times_s, reads = np.transpose(course)
    starts_s = np.arange(0.0, times_s[-1] - WINDOW_S, _GRID_S)
    gained = np.interp(starts_s + WINDOW_S, times_s, reads) - np.interp(starts_s, times_s, reads)
    return np.asarray(gained / WINDOW_S)


def reaching_s(errors: Floats) -> float | None:
    """The first time from which the next two windows, end to end, are both on target."""
    within = errors <= TOLERANCE
    return _first(within[:-_WINDOW_STEPS] & within[_WINDOW_STEPS:])


def settling_s(errors: Floats) -> float | None:
    """The first time from which every window that starts in the next ``WINDOW_S`` is on target.

    So making up a shortfall by overshooting counts as not yet settled.
    """
    spans = np.lib.stride_tricks.sliding_window_view(errors <= TOLERANCE, _WINDOW_STEPS + 1)
    return _first(np.asarray(spans.all(axis=1)))


def _first(good: Bools) -> float | None:
    return float(good.argmax() * _GRID_S) if good.any() else None


def _sooner(time_s: float | None, limit_s: float) -> float:
    return float(time_s is not None and time_s < limit_s)
