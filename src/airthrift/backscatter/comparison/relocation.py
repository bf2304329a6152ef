"""How soon a controller is back on target after its tag is carried to another room."""

from collections.abc import Iterable

import numpy as np

from airthrift.backscatter.closed_loop import drive
from airthrift.backscatter.comparison.oracle import Stage
from airthrift.backscatter.comparison.trials import Contest, Row
from airthrift.backscatter.control.energy import load_profile
from airthrift.backscatter.link import Goal, Observation
from airthrift.backscatter.physics.scenario import load_scenario
from airthrift.compiled import Floats

TOLERANCE, WINDOW_S = 0.07, 10.0
_BEFORE_S, _AFTER_S = 30.0, 60.0
_GRID_S = 0.25
_OTHER_ROOM = 2**31


def relocation(
    scenario: str,
    controller: str,
    objective: float,
    seed: int,
    origin: str = "office",
    reader_profile: str = "rf",
) -> Row:
    """Settle in ``origin``, then go on in a room of ``scenario``, where the tag arrives empty.

    The target is the objective's share of the weaker room's goodput, so both can meet it.
    ``settling_s`` is None if the run never settles.
    """
    profile = load_profile(reader_profile)
    first, second = (
        Contest.of(Stage(load_scenario(name), room, duration_s), objective, profile)
        for name, room, duration_s in (
            (origin, seed + _OTHER_ROOM, _BEFORE_S),
            (scenario, seed, _AFTER_S),
        )
    )
    goal = Goal(min(first.goal.reads_per_s, second.goal.reads_per_s))
    moved = first.controller(controller)
    for contest in first, second:
        stage = contest.stage
        after = [seen for _, seen in drive(stage.reader(), moved, lambda _: goal, stage.duration_s)]
    errors = np.abs(windowed_goodput(after) / goal.reads_per_s - 1.0)
    return {
        "scenario": scenario,
        "controller": controller,
        "objective": objective,
        "seed": seed,
        "target_reads_per_s": goal.reads_per_s,
        "settling_s": settling_s(errors),
        "late_error": float(errors[len(errors) // 2 :].mean()),
    }


def windowed_goodput(intervals: Iterable[Observation]) -> Floats:
    """The goodput over ``WINDOW_S`` from each quarter second. Reads are spread over their cycle."""
    times_s, reads = np.cumsum(
        [(0.0, 0)] + [(each.elapsed_s, each.total_reads) for each in intervals], axis=0
    ).T
    starts_s = np.arange(0.0, times_s[-1] - WINDOW_S, _GRID_S)
    gained = np.interp(starts_s + WINDOW_S, times_s, reads) - np.interp(starts_s, times_s, reads)
    return np.asarray(gained / WINDOW_S)


def settling_s(errors: Floats) -> float | None:
    """The first time from which the next two windows, end to end, are both within tolerance."""
    within, step = errors <= TOLERANCE, round(WINDOW_S / _GRID_S)
    settled = within[:-step] & within[step:]
    return float(settled.argmax() * _GRID_S) if settled.any() else None
