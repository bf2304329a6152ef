from collections import Counter

import pytest

from airthrift.backscatter.closed_loop import drive
from airthrift.backscatter.control.energy import RF_ONLY
from airthrift.backscatter.controllers import make_controller
from airthrift.backscatter.link import Goal, Setting
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.simulated import RATES, SimulatedReader


@pytest.mark.parametrize("name", ["mobirate", "blink"])
@pytest.mark.parametrize("noise_dbm", [-50, -32])
def test_rate_adaptation_comes_close_to_the_best_fixed_rate(name, noise_dbm):
    scenario = Scenario(distance_m=0.7, reflectors=0, tilt_deg=0, noise_dbm=noise_dbm)
    fixed = [SimulatedReader(scenario).read(Setting(30, rate, 120)).total_reads for rate in RATES]
    reader = SimulatedReader(scenario)
    controller = make_controller(name, reader.capabilities, RF_ONLY)
    seen = [each for _, each in drive(reader, controller, lambda _: Goal(1), 120)]
    assert sum(each.total_reads for each in seen) > 0.8 * max(fixed)
    usual, _ = Counter(each.setting.rate for each in seen).most_common(1)[0]
    assert (usual == RATES[0]) == (noise_dbm == -50)
