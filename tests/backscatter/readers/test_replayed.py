import pytest

from airthrift.api.backscatter import run
from airthrift.backscatter.link import PowerLimits, Setting
from airthrift.backscatter.readers.opening import open_reader
from airthrift.errors import InputError
from tests.backscatter.reader_contract import ReaderContract


@pytest.fixture
def sweep(tmp_path):
    path = tmp_path / "sweep.csv"
    path.write_text("position,power,goodput,rssi\na,20,2.5,-60\na,30,40,-50\nb,30,1,-70\n")
    return path


class TestReplayedReader(ReaderContract):
    @pytest.fixture
    def reader(self, sweep):
        return open_reader(f"replay:{sweep}#a", PowerLimits())


def test_a_power_gives_its_recorded_goodput(sweep):
    reader = open_reader(f"replay:{sweep}#a", PowerLimits())
    setting = Setting(25, reader.capabilities.rates[0], 1)
    assert sum(reader.read(setting).total_reads for _ in range(10)) == 25


def test_one_of_several_positions_must_be_named(sweep):
    with pytest.raises(InputError, match="FILE#POSITION: a, b"):
        open_reader(f"replay:{sweep}", PowerLimits())


@pytest.mark.parametrize(("position", "target"), [(20, 25), (50, 10), (80, 8)])
def test_a_target_is_held_on_the_authors_measurements(field_data, position, target):
    archive = field_data / "backscatter" / "rascatter-measurements.tar.gz"
    result = run(f"replay:{archive}#{position}", target, 120, reader_profile="rf")
    assert result.summary.goodput_ratio == pytest.approx(1, 0.03)
    assert result.summary.rf_energy_j < 0.65 * 120
