import math

import pytest

from airthrift.backscatter.closed_loop import drive, hold
from airthrift.backscatter.control.energy import M5E
from airthrift.backscatter.controllers import make_controller
from airthrift.backscatter.ledger import Ledger
from airthrift.backscatter.link import Capabilities, Goal, Observation, Rate, Reader, Setting
from tests.backscatter.constant import Constant

RATE = Rate(0, 160e3)


class Steady(Reader):
    """100 reads a second of carrier, and it would send any power that it was asked for."""

    capabilities = Capabilities((10.0, 20.0, 30.0), (RATE,), "hardware")

    def __init__(self, outage_s=(0, 0)):
        self.time_s, self.outage_s, self.settings = 0.0, outage_s, []

    def read(self, setting):
        self.settings.append(setting)
        if self.outage_s[0] <= self.time_s < self.outage_s[1]:
            seen = Observation(setting, 0, 0.5, connected=False)
        else:
            reads = {"AB": round(100 * setting.carrier_s)}
            seen = Observation(setting, setting.carrier_s, setting.pause_s, reads)
        self.time_s += seen.elapsed_s
        return seen


def test_the_account_of_a_run_by_hand():
    summary = hold(Steady(), Constant(Setting(20, RATE, 0.5, 1.5, sleep=True)), Goal(25), 10, M5E)
    assert (summary.reads, summary.goodput_ratio, summary.duty_cycle) == (250, 1, 0.25)
    assert summary.rf_energy_j == pytest.approx(2.5 * 0.1)
    assert summary.supply_energy_j == pytest.approx(2.5 * 3.5 + 5 * (1.48 * 0.02 + 0.02 * 0.85))
    assert summary.bits_per_rf_joule == pytest.approx(250 * 96 / 0.25)


@pytest.mark.parametrize(("asked", "sent"), [(99, 30), (29.9, 20), (math.nan, 10), (math.inf, 30)])
def test_a_wild_controller_is_held_to_the_steps_and_the_latency(asked, sent):
    reader = Steady()
    hold(reader, Constant(Setting(asked, RATE, math.nan, 1e9)), Goal(1, 0.5), 5)
    assert {setting.power_dbm for setting in reader.settings} == {sent}
    assert max(setting.pause_s for setting in reader.settings) == 0.5


def test_the_last_cycle_shrinks_to_end_on_time_and_on_target():
    summary = hold(Steady(), Constant(Setting(20, RATE, 1, 2)), Goal(100 / 3), 4.5)
    assert (summary.duration_s, summary.reads) == (4.5, 150)


def test_an_unreachable_target_comes_with_the_best_figure():
    reader = Steady()
    summary = hold(reader, make_controller("airthrift", reader.capabilities, M5E), Goal(400), 20)
    assert not summary.target_met
    assert summary.best_reads_per_s == pytest.approx(100, 0.01)


def test_reads_missed_in_an_outage_are_made_up():
    reader = Steady(outage_s=(5, 9))
    summary = hold(reader, make_controller("airthrift", reader.capabilities, M5E), Goal(40), 20)
    assert summary.disconnected_s == pytest.approx(4, abs=1)
    assert summary.goodput_ratio == pytest.approx(1, 0.03)


def test_a_reader_that_reports_nonsense_cannot_stall_the_run():
    reader = Steady()
    reader.read = lambda setting: Observation(setting, math.nan, 0, {"AB": 5})
    seen = list(drive(reader, Constant(Setting(20, RATE, 1)), lambda _: Goal(1), 3))
    assert [each.connected for _, each in seen] == [False] * 3


@pytest.mark.parametrize(("later_dbm", "lost"), [(20, 1), (30, 0)])
def test_a_silent_tag_is_lost_unless_full_power_shows_it_gone(later_dbm, lost):
    ledger = Ledger(Steady.capabilities)
    ledger.add(Goal(1), Observation(Setting(30, RATE, 1), 1, 0, {"A": 1, "B": 1}))
    ledger.add(Goal(1), Observation(Setting(later_dbm, RATE, 30), 30, 0, {"A": 30}))
    assert ledger.summary().tags_lost == lost
