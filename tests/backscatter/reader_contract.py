"""What every `Reader` must do.

Subclass `ReaderContract` as `TestSomething`, with a `reader` fixture that yields an open reader
with at least one tag in easy range.
"""

import math

import pytest

from airthrift.backscatter.link import RESPONSE_SHAPE, Setting


def full_power(reader, carrier_s=0.5, **changes):
    able = reader.capabilities
    return Setting(able.max_power_dbm, able.rates[0], carrier_s, **changes)


class ReaderContract:
    def test_rates_start_with_the_fastest(self, reader):
        speeds = [rate.bits_per_s for rate in reader.capabilities.rates]
        assert speeds == sorted(speeds, reverse=True)

    def test_a_tag_in_range_is_read_under_its_epc(self, reader):
        seen = reader.read(full_power(reader, 1.0))
        assert seen.connected
        assert seen.total_reads > 0
        assert all(bytes.fromhex(epc) and count > 0 for epc, count in seen.reads.items())
        assert set(seen.rssi_dbm) <= set(seen.reads)

    def test_the_time_asked_for_passes(self, reader):
        seen = reader.read(full_power(reader, 0.3, pause_s=0.2))
        assert seen.carrier_s >= 0.25
        assert seen.pause_s >= 0.15

    def test_the_setting_in_force_is_reported(self, reader):
        able = reader.capabilities
        seen = reader.read(Setting(able.powers_dbm[0], able.rates[-1], 0.1))
        assert (seen.setting.power_dbm, seen.setting.rate) == (able.powers_dbm[0], able.rates[-1])

    @pytest.mark.parametrize(("asked_dbm", "step"), [(99.0, -1), (-99.0, 0), (math.nan, 0)])
    def test_a_power_outside_the_steps_is_never_sent(self, reader, asked_dbm, step):
        able = reader.capabilities
        seen = reader.read(Setting(asked_dbm, able.rates[0], 0.1))
        assert seen.setting.power_dbm == able.powers_dbm[step]

    def test_a_probe_gives_the_measurements_that_are_declared(self, reader):
        able = reader.capabilities
        channel = reader.read(full_power(reader, 1.0, probe=True)).channel
        assert math.isfinite(channel.rssi_dbm)
        if able.measures_response:
            assert channel.response.shape == RESPONSE_SHAPE
        if able.measures_power_up:
            assert channel.power_up_s >= 0

    def test_closing_twice_is_harmless(self, reader):
        with reader as entered:
            assert entered is reader
        reader.close()
