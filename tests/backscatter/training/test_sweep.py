import pytest

from airthrift.backscatter.link import Observation, Setting
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.simulated import RATES, SimulatedReader
from airthrift.backscatter.training.sweep import sweep
from airthrift.errors import CheckError

NOISY = Scenario(distance_m=0.4, reflectors=0, tilt_deg=0, noise_dbm=-30)


def test_each_level_gets_the_rate_that_trying_all_of_them_finds():
    samples = list(sweep(SimulatedReader(NOISY), "desk", 8, 60))
    for sample in samples[:4]:
        power_dbm = float(sample.name.removeprefix("desk@").removesuffix("dBm"))
        reads = [SimulatedReader(NOISY).read(Setting(power_dbm, r, 300)).total_reads for r in RATES]
        assert reads[sample.encoding] > 0.93 * max(reads)
        assert sample.reads_per_s == pytest.approx(max(reads) / 300, 0.1)
        assert sample.channel.power_up_s == pytest.approx(samples[0].channel.power_up_s, 0.2)
    assert samples[0].encoding == 0 < samples[3].encoding


def test_a_reader_that_stays_away_ends_the_sweep():
    reader = SimulatedReader(NOISY)
    reader.read = lambda setting: Observation(setting, 0, 1, connected=False)
    with pytest.raises(CheckError, match="unreachable"):
        next(sweep(reader, "", 8, 1))
