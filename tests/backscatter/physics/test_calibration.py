"""The simulator against the field measurements, as summarised in their sources' medians."""

import numpy as np
import pytest

from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.formats.samples import by_position
from airthrift.backscatter.link import Setting
from airthrift.backscatter.readers.simulated import RATES
from tests.backscatter.physics.test_inventory import facing, goodput


def test_the_wisp_follows_the_authors_samples(field_data):
    data = read_samples(field_data / "backscatter" / "rascatter-measurements.tar.gz")
    delay_errors, goodput_errors = [], []
    for position, samples in by_position(data.samples).items():
        reader = facing(int(position) / 100)
        delay_s = reader.read(Setting(30, RATES[0], 20, probe=True)).channel.power_up_s
        delay_errors.append(np.log(delay_s / np.median([s.channel.power_up_s for s in samples])))
        goodput_errors += [
            np.log(goodput(reader, 30 + 20 * np.log10(s.amplitude), time_s=20) / s.reads_per_s)
            for s in samples
        ]
    assert np.median(np.abs(delay_errors)) < 0.2
    assert np.median(np.abs(goodput_errors)) < 0.2


def test_the_passive_tag_turns_on_where_the_r420_saw_it(field_data):
    rssi = np.loadtxt(field_data / "backscatter" / "r420_power_sweep_9640.txt").reshape(7, 5, -1)
    for distance_m, block in zip(range(2, 9), rssi, strict=True):
        turn_on_dbm = 10 + np.median(np.isfinite(block).argmax(axis=1)) / 4
        reader = facing(distance_m, "shelf")
        assert goodput(reader, turn_on_dbm - 1, time_s=1) == 0
        assert goodput(reader, turn_on_dbm + 1, time_s=1) == pytest.approx(330, abs=3)
