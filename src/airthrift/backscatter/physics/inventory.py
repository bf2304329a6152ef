"""The event loop: tags charge, wake, are polled in turn and brown out."""

import math
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats
from airthrift.backscatter.physics.replies import Exchange, read_success, reply_dbm
from airthrift.backscatter.physics.tags import Tag, charging_time_s, resting_voltage, voltage_after
from airthrift.compiled import kernel, part

TICK_S = 0.05
"""How long the channel is taken as constant: 1 cm, or 1/33 wavelength, at 0.2 m/s."""

TIMEOUTS_BEFORE_RETRANSMISSION = 3
_INSTANT_S = 1e-7

# The rows of the tags' state. CUTOFF_V is 0 while a tag sleeps. The times are NaN when unknown.
VOLTS, CUTOFF_V, ASLEEP_SINCE_S, DATUM_SINCE_S, POLLED_S = range(5)
# The rows of an interval's tally: counts, then sums over the reads, then the latest delay.
READS, FAILURES, RSSI_DBM, DELAY_S, POWER_UP_S = range(5)
_RESTING_V, _REPLY_DBM, _SUCCESS = range(3)


class Burst(NamedTuple):
    """A stretch of carrier. If it ``stops`` at its end, no read can run past that."""

    start_s: float
    end_s: float
    power_dbm: float
    noise_dbm: float
    stops: bool
    probe: bool


def discharged(tags: int) -> Floats:
    """The state of tags that have seen no carrier yet."""
    state = np.zeros((5, tags))
    state[[ASLEEP_SINCE_S, DATUM_SINCE_S]] = np.nan
    return state


@kernel
def run_burst(
    tag: Tag,
    exchange: Exchange,
    burst: Burst,
    gains_db: Floats,
    first_tick: int,
    state: Floats,
    tally: Floats,
    random: np.random.Generator,
) -> float:
    """Advance ``state`` and add to ``tally``; return the time at which the last event ended.

    ``gains_db`` is the one-way gain, ticks from ``first_tick`` by tags.
    """
    link = np.empty((3, state.shape[1]))
    now_s, tick_end_s = burst.start_s, -1.0
    while now_s < burst.end_s:
        if now_s >= tick_end_s:
            tick = int(now_s / TICK_S + _INSTANT_S)
            tick_end_s = (tick + 1) * TICK_S
            row = min(max(tick - first_tick, 0), len(gains_db) - 1)
            _budget(tag, exchange, burst, gains_db[row], link)
        polled = _longest_waiting(state)
        if polled < 0 or (burst.stops and now_s + exchange.read_s > burst.end_s):
            step_s = min(_next_wake_s(tag, state, link), min(tick_end_s, burst.end_s) - now_s)
            step_s += _INSTANT_S
        else:
            step_s = _poll(tag, exchange, polled, now_s, link, state, tally, random)
        now_s += step_s
        _charge(tag, step_s, now_s, link, state, tally, random)
        if burst.probe and _is_measured(state, tally):
            break
    return now_s


@kernel
def rest(tag: Tag, state: Floats, pause_s: float) -> None:
    """With the carrier off, a tag that is awake spends its charge, and then every store leaks."""
    for index in range(state.shape[1]):
        volts = state[VOLTS, index]
        if state[CUTOFF_V, index] > 0.0:
            volts = max(voltage_after(tag, volts, 0.0, True, pause_s), state[CUTOFF_V, index])
            if volts <= state[CUTOFF_V, index]:
                state[CUTOFF_V, index] = 0.0
        state[VOLTS, index] = voltage_after(tag, volts, 0.0, False, pause_s)
        state[ASLEEP_SINCE_S, index] = math.nan


@part
def _budget(tag: Tag, exchange: Exchange, burst: Burst, gains_db: Floats, link: Floats) -> None:
    for index in range(len(gains_db)):
        incident_dbm = burst.power_dbm + gains_db[index]
        received_dbm = reply_dbm(tag, incident_dbm, gains_db[index])
        link[_RESTING_V, index] = resting_voltage(tag, incident_dbm)
        link[_REPLY_DBM, index] = received_dbm
        link[_SUCCESS, index] = read_success(received_dbm - burst.noise_dbm + exchange.bit_gain_db)


@part
def _longest_waiting(state: Floats) -> int:
    chosen, polled_s = -1, math.inf
    for index in range(state.shape[1]):
        if state[CUTOFF_V, index] > 0.0 and state[POLLED_S, index] < polled_s:
            chosen, polled_s = index, state[POLLED_S, index]
    return chosen


@part
def _next_wake_s(tag: Tag, state: Floats, link: Floats) -> float:
    wait_s = math.inf
    for index in range(state.shape[1]):
        if state[CUTOFF_V, index] == 0.0:
            wait_s = min(wait_s, charging_time_s(tag, state[VOLTS, index], link[_RESTING_V, index]))
    return wait_s


@kernel
def _poll(
    tag: Tag,
    exchange: Exchange,
    index: int,
    now_s: float,
    link: Floats,
    state: Floats,
    tally: Floats,
    random: np.random.Generator,
) -> float:
    """Try one read and return how long it took. A datum is kept until it has been delivered."""
    state[POLLED_S, index] = now_s
    if random.random() < tag.command_loss:
        return exchange.timeout_s
    if math.isnan(state[DATUM_SINCE_S, index]):
        state[DATUM_SINCE_S, index] = now_s
    left_v = voltage_after(tag, state[VOLTS, index], link[_RESTING_V, index], True, exchange.read_s)
    if left_v < state[CUTOFF_V, index]:
        return exchange.read_s
    if random.random() >= link[_SUCCESS, index]:
        tally[FAILURES, index] += 1.0
        timeouts = TIMEOUTS_BEFORE_RETRANSMISSION if tag.retransmits else 0
        return exchange.read_s + timeouts * exchange.timeout_s
    tally[READS, index] += 1.0
    tally[RSSI_DBM, index] += link[_REPLY_DBM, index]
    tally[DELAY_S, index] += now_s + exchange.read_s - state[DATUM_SINCE_S, index]
    state[DATUM_SINCE_S, index] = math.nan
    return exchange.read_s


@kernel
def _charge(
    tag: Tag,
    step_s: float,
    now_s: float,
    link: Floats,
    state: Floats,
    tally: Floats,
    random: np.random.Generator,
) -> None:
    """Bring every tag up to ``now_s``, waking it or putting it to sleep."""
    for index in range(state.shape[1]):
        cutoff_v, resting_v = state[CUTOFF_V, index], link[_RESTING_V, index]
        volts = voltage_after(tag, state[VOLTS, index], resting_v, cutoff_v > 0.0, step_s)
        if volts < cutoff_v:
            # It browned out part of the way through the step, and has been charging since.
            asleep_s = step_s * (cutoff_v - volts) / (state[VOLTS, index] - volts)
            volts = voltage_after(tag, cutoff_v, resting_v, False, asleep_s)
            state[CUTOFF_V, index] = 0.0
            state[ASLEEP_SINCE_S, index] = now_s - asleep_s
        elif cutoff_v == 0.0 and volts >= tag.on_v:
            state[CUTOFF_V, index] = tag.off_v + tag.off_spread_v * (2.0 * random.random() - 1.0)
            if not math.isnan(state[ASLEEP_SINCE_S, index]):
                tally[POWER_UP_S, index] = now_s - state[ASLEEP_SINCE_S, index]
        state[VOLTS, index] = volts


@part
def _is_measured(state: Floats, tally: Floats) -> bool:
    """Whether every tag that replied has shown its power-up delay and gone back to sleep."""
    heard = False
    for index in range(tally.shape[1]):
        if tally[READS, index] > 0.0:
            if tally[POWER_UP_S, index] == 0.0 or state[CUTOFF_V, index] > 0.0:
                return False
            heard = True
    return heard
