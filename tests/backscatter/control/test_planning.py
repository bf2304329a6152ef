import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airthrift.backscatter.control.pacing import Pacer
from airthrift.backscatter.control.planning import Menu

AMPLITUDES = np.linspace(0.1, 1, 91)
HARVESTING = Menu.of(np.maximum(AMPLITUDES / 0.2 - 1, 0)[None] * 10, AMPLITUDES**2, 0.02, True)


def test_a_low_demand_runs_at_twice_the_turn_on_amplitude_and_pauses():
    step, _ = HARVESTING.cheapest(5, 0, 2)
    carrier_s, pause_s = HARVESTING.timing(step, 5, 2)
    assert AMPLITUDES[step] == pytest.approx(0.4)
    assert carrier_s == pytest.approx(pause_s)


def test_a_high_demand_takes_the_least_power_that_meets_it():
    assert AMPLITUDES[HARVESTING.cheapest(30.5, 0, 2)[0]] == pytest.approx(0.8)
    assert HARVESTING.cheapest(1000, 0, 2)[0] == 90


@given(st.floats(0.01, 39), st.floats(0.05, 30), st.integers(0, 90))
def test_a_plan_meets_the_demand_within_the_latency(demand, latency_s, lowest):
    step, _ = HARVESTING.cheapest(demand, lowest, latency_s)
    carrier_s, pause_s = HARVESTING.timing(step, demand, latency_s)
    assert step >= lowest
    assert pause_s <= latency_s
    assert HARVESTING.reads_per_s[step] * carrier_s / (carrier_s + pause_s) >= 0.98 * demand


def test_the_pacer_makes_up_a_shortfall_but_forgets_it_with_a_new_target():
    pacer = Pacer()
    assert pacer.demand(100) == pytest.approx(100, 0.01)
    pacer.record(1, 40)
    assert pacer.demand(100) > 130
    assert pacer.demand(50) == pytest.approx(50, 0.02)


def test_at_a_low_target_the_wait_for_a_burst_is_not_written_off():
    pacer = Pacer()
    pacer.demand(0.5)
    pacer.record(40, 0)
    assert pacer.owed == 20
