"""Any controller driving any reader."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from airthrift.backscatter.control.energy import ReaderProfile
from airthrift.backscatter.ledger import Ledger, Summary
from airthrift.backscatter.link import Capabilities, Controller, Goal, Observation, Reader, Setting
from airthrift.errors import InputError


def drive(
    reader: Reader, controller: Controller, goal_at: Callable[[float], Goal], duration_s: float
) -> Iterator[tuple[Goal, Observation]]:
    """Run for ``duration_s`` of link time, yielding each interval with the goal that it served."""
    able = reader.capabilities
    now_s = 0.0
    while now_s == 0.0 or duration_s - now_s >= able.min_carrier_s:
        goal = goal_at(now_s)
        setting = _permitted(controller.decide(goal), able, goal, duration_s - now_s)
        seen = reader.read(setting)
        controller.observe(seen)
        if not seen.plausible:
            seen = Observation(setting, setting.carrier_s, setting.pause_s, connected=False)
        now_s += seen.elapsed_s
        yield goal, seen


def _permitted(setting: Setting, able: Capabilities, goal: Goal, remaining_s: float) -> Setting:
    """Hold any controller to the reader's steps, the latency limit and the end of the run."""
    if not isinstance(setting, Setting) or setting.rate not in able.rates:
        raise InputError(
            f"a controller must decide on a Setting with one of the reader's rates, not {setting!r}"
        )
    power_dbm = able.power_at_most(setting.power_dbm)
    carrier_s = setting.carrier_s if 0.0 < setting.carrier_s < math.inf else able.min_carrier_s
    pause_s = min(setting.pause_s, goal.max_latency_s) if setting.pause_s > 0.0 else 0.0
    if carrier_s + pause_s > remaining_s:
        # Shortening both parts alike keeps the last cycle's goodput on target.
        carrier_s = max(carrier_s * remaining_s / (carrier_s + pause_s), able.min_carrier_s)
        pause_s = min(max(remaining_s - carrier_s, 0.0), pause_s)
    if (power_dbm, carrier_s, pause_s) == (setting.power_dbm, setting.carrier_s, setting.pause_s):
        return setting
    return replace(setting, power_dbm=power_dbm, carrier_s=carrier_s, pause_s=pause_s)


def hold(
    reader: Reader,
    controller: Controller,
    goal: Goal,
    duration_s: float,
    profile: ReaderProfile | None = None,
) -> Summary:
    """Run one fixed goal from start to end."""
    ledger = Ledger(reader.capabilities, profile)
    for _, seen in drive(reader, controller, lambda _: goal, duration_s):
        ledger.add(goal, seen)
    return ledger.summary()
