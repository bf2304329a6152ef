"""What every `Controller` must do."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airthrift.backscatter.closed_loop import hold
from airthrift.backscatter.control.energy import RF_ONLY
from airthrift.backscatter.controllers import NAMES, make_controller
from airthrift.backscatter.link import Capabilities, Channel, Goal, Observation, Rate
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.simulated import SimulatedReader

pytestmark = pytest.mark.parametrize("name", NAMES)

ODD_RATES = (Rate(2, 320e3), Rate(2, 250e3), Rate(3, 170e3))
ANY = st.floats() | st.floats(-100, 100) | st.floats(0, 1)
RESPONSES = st.none() | ANY.map(lambda value: np.full((4, 28), value)) | st.just(np.ones(3))
CHANNELS = st.builds(Channel, ANY, ANY, ANY, RESPONSES, ANY, ANY)
COUNTS = st.integers(0, 400) | st.sampled_from([0, -1, 10**8, 10**30, math.nan])
OUTCOMES = st.tuples(
    ANY | st.floats(0.01, 2),
    ANY | st.just(0.0),
    st.dictionaries(st.sampled_from("ABC"), COUNTS),
    CHANNELS,
)


@settings(max_examples=30)
@given(st.lists(OUTCOMES, min_size=30, max_size=30), st.floats(1e-3, 1e6), st.booleans())
def test_absurd_measurements_never_give_a_setting_outside_the_limits(name, outcomes, target, wisp):
    able = Capabilities((10.0, 12.5, 20.0), ODD_RATES, "hardware", measures_power_up=wisp)
    controller = make_controller(name, able, RF_ONLY)
    for carrier_s, pause_s, reads, channel in outcomes:
        setting = controller.decide(Goal(target, 0.5))
        assert setting.power_dbm in able.powers_dbm
        assert setting.rate in able.rates
        assert 0 < setting.carrier_s < 10
        assert 0 <= setting.pause_s <= 0.5
        controller.observe(Observation(setting, carrier_s, pause_s, reads, channel=channel))


def test_a_reachable_target_is_about_met(name):
    reader = SimulatedReader(SCENARIOS["medium"], 5)
    controller = make_controller(name, reader.capabilities, RF_ONLY)
    assert hold(reader, controller, Goal(9), 90).goodput_ratio > 0.85


@pytest.mark.parametrize("powers_dbm", [(27.0,), (10.0, 20.0, 30.0)])
def test_a_commercial_reader_with_few_steps_and_no_response_is_driven(name, powers_dbm):
    reader = SimulatedReader(SCENARIOS["shelf"], powers_dbm=powers_dbm, rates=ODD_RATES)
    controller = make_controller(name, reader.capabilities, RF_ONLY)
    assert hold(reader, controller, Goal(80), 30).goodput_ratio > 0.85
