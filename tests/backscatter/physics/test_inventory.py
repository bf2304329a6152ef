import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.stats import norm

from airthrift.backscatter.link import Setting
from airthrift.backscatter.physics.replies import exchange
from airthrift.backscatter.physics.scenario import SCENARIOS, Scenario
from airthrift.backscatter.physics.tags import PASSIVE, WISP
from airthrift.backscatter.readers.simulated import RATES, SimulatedReader


def facing(distance_m, scenario="office", **changes):
    bare = replace(SCENARIOS[scenario], distance_m=distance_m, tilt_deg=0, reflectors=0)
    return SimulatedReader(replace(bare, **changes))


def friis_db(distance_m):
    """A 9 dBi circular antenna and a dipole at 915 MHz."""
    return 9 + 2.15 - 3 + 20 * math.log10(0.32764 / (4 * math.pi * distance_m))


def goodput(reader, power_dbm, rate=RATES[0], time_s=100):
    return reader.read(Setting(power_dbm, rate, time_s)).total_reads / time_s


def test_the_power_up_delay_solves_the_circuit():
    resting_v = WISP.on_v * 10 ** ((30 + friis_db(0.6) - WISP.turn_on_dbm) / 20)
    source_v = resting_v * (1 + WISP.source_ohm / WISP.leak_ohm)

    def slope(_, volts):
        return ((source_v - volts) / WISP.source_ohm - volts / WISP.leak_ohm) / WISP.capacitance_f

    wakes = solve_ivp(slope, (0, 5), [WISP.off_v], events=lambda _, v: v[0] - WISP.on_v, rtol=1e-8)
    reader = facing(0.6)
    delays = [
        reader.read(Setting(30, RATES[0], 9, probe=True)).channel.power_up_s for _ in range(99)
    ]
    assert np.mean(delays) == pytest.approx(wakes.t_events[0][0], rel=0.02)


def test_goodput_is_linear_in_amplitude_above_turn_on():
    powers_dbm = np.arange(18.0, 31.0, 2)
    goodputs = [goodput(facing(0.5), power_dbm) for power_dbm in powers_dbm]
    assert np.corrcoef(10 ** (powers_dbm / 20), goodputs)[0, 1] > 0.998


def test_a_passive_tag_turns_on_sharply_where_friis_says():
    turn_on_dbm = PASSIVE.turn_on_dbm - friis_db(3.0)
    assert goodput(facing(3.0, "shelf"), turn_on_dbm - 0.01, time_s=2) == 0
    full = goodput(facing(3.0, "shelf"), turn_on_dbm + 0.5, time_s=2)
    assert full == pytest.approx(1 / exchange(RATES[0]).read_s, rel=0.01)


@pytest.mark.parametrize("rate", RATES)
def test_losses_follow_the_bit_error_rate_of_each_encoding(rate):
    reader = facing(3.0, "shelf")
    rssi_dbm = np.mean([reader.read(Setting(30, rate, 0.1)).channel.rssi_dbm for _ in range(900)])
    noise_dbm = rssi_dbm + 10 * math.log10(rate.cycles_per_bit) - 9.0
    tail = norm.sf(math.sqrt(10**0.9))
    seen = facing(3.0, "shelf", noise_dbm=noise_dbm).read(Setting(30, rate, 60))
    assert seen.channel.loss == pytest.approx(1 - (1 - 2 * tail * (1 - tail)) ** 144, abs=0.03)


def test_miller_wins_in_noise_and_its_data_wait_less():
    fast, slow = (facing(0.5, noise_dbm=-26.5).read(Setting(30, rate, 100)) for rate in RATES[:3:2])
    assert slow.total_reads > 2 * fast.total_reads > 0
    assert slow.delay_s < fast.delay_s


def test_a_retransmission_waits_for_three_timeouts():
    always_on = {"turn_on_dbm": -40.0, "noise_dbm": -39.0}
    seen = facing(0.5, **always_on).read(Setting(30, RATES[0], 100))
    timing, loss = exchange(RATES[0]), seen.channel.loss
    attempt_s = timing.read_s + (3 * loss + 0.03 / 0.97) * timing.timeout_s
    assert 0.1 < loss < 0.9
    assert seen.total_reads == pytest.approx((1 - loss) * 100 / attempt_s, rel=0.01)


def test_a_long_pause_leaks_the_store_and_a_short_one_hardly():
    def recharge_s(pause_s):
        reader = facing(0.6)
        reader.read(Setting(30, RATES[0], 9, pause_s, probe=True))
        return reader.read(Setting(30, RATES[0], 9, probe=True)).carrier_s

    assert recharge_s(1000) > 2 * recharge_s(1)


def test_tags_are_polled_in_turn():
    reads = SimulatedReader(SCENARIOS["pallet"]).read(Setting(30, RATES[0], 3)).reads
    assert len(reads) == 15
    assert max(reads.values()) - min(reads.values()) <= 1


def test_fifteen_wisps_get_in_each_others_way():
    alone, crowd = (
        goodput(SimulatedReader(Scenario(tags=count, distance_m=0.4)), 30, time_s=20)
        for count in (1, 15)
    )
    assert 3 * alone < crowd < 13.5 * alone
