from dataclasses import replace

import numpy as np
import pytest

from airthrift.backscatter.closed_loop import drive, hold
from airthrift.backscatter.control.airthrift import AirthriftController
from airthrift.backscatter.control.energy import M5E, RF_ONLY, TYPICAL
from airthrift.backscatter.control.guessing import first_guess
from airthrift.backscatter.ledger import Ledger
from airthrift.backscatter.link import Channel, Goal, Observation, Setting
from airthrift.backscatter.model import shipped_model
from airthrift.backscatter.physics.scenario import SCENARIOS, Scenario
from airthrift.backscatter.readers.simulated import RATES, SimulatedReader

SPREAD_OUT = replace(SCENARIOS["pallet"], tags=6, distance_m=(0.5, 6.0), stirred=0)


def start(scenario, profile=RF_ONLY, seed=0, trained=True):
    reader = SimulatedReader(SCENARIOS.get(scenario, scenario), seed)
    curves = shipped_model().curves if trained else None
    return reader, AirthriftController(reader.capabilities, profile, curves)


def intervals(reader, controller, goal, duration_s):
    return [seen for _, seen in drive(reader, controller, lambda _: goal, duration_s)]


def goodput(seen):
    return sum(each.total_reads for each in seen) / sum(each.elapsed_s for each in seen)


@pytest.mark.parametrize("target", [15, 50, 250])
def test_a_short_run_on_a_passive_tag_is_on_target(target):
    assert hold(*start("shelf", TYPICAL), Goal(target), 6).goodput_ratio == pytest.approx(1, 0.1)


@pytest.mark.parametrize("profile", [M5E, TYPICAL])
def test_a_reader_with_a_fixed_draw_pauses_rather_than_whispers(profile):
    seen = intervals(*start("near", profile), Goal(8), 60)[-15:]
    assert np.median([each.setting.power_dbm for each in seen]) > 27
    assert np.median([each.pause_s / each.elapsed_s for each in seen]) > 0.6
    assert any(each.setting.sleep for each in seen) == (profile is M5E)


def test_the_latency_limit_bounds_the_wait_for_a_read():
    seen = intervals(*start("shelf", M5E), Goal(40, max_latency_s=0.3), 30)[-30:]
    assert max(each.pause_s for each in seen) <= 0.3
    assert goodput(seen) == pytest.approx(40, 0.1)


def test_a_new_target_is_followed():
    reader, controller = start("near")
    intervals(reader, controller, Goal(5), 30)
    assert goodput(intervals(reader, controller, Goal(20), 20)) == pytest.approx(20, 0.05)


@pytest.mark.parametrize("seed", range(4))
def test_no_tag_is_given_up_unless_the_total_alone_is_asked_for(seed):
    visible = SimulatedReader(SPREAD_OUT, seed).read(Setting(30, RATES[0], 1)).reads
    every, total = (hold(*start(SPREAD_OUT, seed=seed), Goal(50, 2, x), 60) for x in (True, False))
    assert (every.tags_seen, every.tags_lost) == (len(visible), 0)
    assert every.bits_per_rf_joule > 1.2 * 330 * 96
    assert total.tags_lost > 0
    assert total.rf_energy_j < every.rf_energy_j
    assert total.goodput_ratio == pytest.approx(1, 0.05)


class Curtained(SimulatedReader):
    """Its second tag answers only at high power, and only while ``present``."""

    present = False

    def read(self, setting):
        seen = super().read(setting)
        if self.present and setting.power_dbm >= 26:
            return seen
        return replace(seen, reads={e: n for e, n in seen.reads.items() if e != self.epcs[1]})


def test_a_rescan_finds_a_newcomer_and_a_departure_frees_the_power():
    reader = Curtained(replace(SCENARIOS["shelf"], tags=2))
    controller = AirthriftController(reader.capabilities, RF_ONLY)
    ledger = Ledger(reader.capabilities)
    for reader.present, duration_s in (False, 20), (True, 80), (False, 40):
        seen = intervals(reader, controller, Goal(60), duration_s)
        cycles = [each for each in seen if each.pause_s][-5:]
        assert all((reader.epcs[1] in each.reads) == reader.present for each in cycles)
        assert (np.median([each.setting.power_dbm for each in cycles]) >= 26) == reader.present
        for each in seen:
            ledger.add(Goal(60), each)
    assert ledger.summary().tags_lost == 0


def test_noise_moves_it_to_a_slower_rate():
    noisy = Scenario(distance_m=0.5, reflectors=0, tilt_deg=0, noise_dbm=-27)
    seen = intervals(*start(noisy, M5E), Goal(6), 90)
    assert np.median([each.setting.rate.encoding for each in seen[-15:]]) >= 1
    assert goodput(seen[-15:]) > 5.5


@pytest.mark.parametrize(
    ("scenario", "trained"),
    [(Scenario(distance_m=0.3), False), (Scenario(distance_m=0.3, capacitance_f=12e-6), True)],
)
def test_it_learns_without_a_model_or_outside_its_range(scenario, trained):
    reader, controller = start(scenario, trained=trained)
    full = SimulatedReader(scenario).read(Setting(30, RATES[0], 60)).total_reads / 60
    summary = hold(reader, controller, Goal(0.4 * full), 120)
    assert summary.goodput_ratio == pytest.approx(1, 0.03)
    assert summary.rf_energy_j < 0.3 * 120


def test_the_model_is_not_trusted_outside_its_range():
    def guess(power_up_s):
        probe = Observation(
            Setting(30, RATES[0], 1), 1, 0, {"AB": 20}, channel=Channel(power_up_s=power_up_s)
        )
        return first_guess(probe, shipped_model().curves)

    assert guess(0.25).harvesting_dbm == pytest.approx(15, abs=2)
    assert guess(0.02).harvesting_dbm is None
    assert guess(50).harvesting_dbm is None


def test_an_empty_field_is_searched_with_pauses():
    summary = hold(*start(replace(SCENARIOS["shelf"], distance_m=50)), Goal(10), 120)
    assert summary.best_reads_per_s == 0
    assert summary.duty_cycle < 0.5


def test_a_tag_that_is_slow_to_charge_is_not_taken_for_a_noisy_one():
    seen = intervals(
        *start(Scenario(distance_m=1.9, reflectors=0, tilt_deg=0, noise_dbm=-70)), Goal(1), 60
    )
    assert sum(each.total_reads for each in seen) > 50
    assert {each.setting.rate for each in seen} == {RATES[0]}
