import pytest

from airthrift.backscatter.link import PowerLimits, Setting
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.opening import open_reader
from airthrift.backscatter.readers.simulated import RATES, SimulatedReader
from airthrift.errors import InputError
from tests.backscatter.reader_contract import ReaderContract


class TestSimulatedReader(ReaderContract):
    @pytest.fixture(params=["shelf", "pallet", "near"])
    def reader(self, request):
        return open_reader(f"sim:{request.param}", PowerLimits(), seed=3)


def reads(scenario, seed, slices):
    reader = SimulatedReader(SCENARIOS[scenario], seed)
    return sum(reader.read(Setting(27, RATES[0], 25 / slices)).total_reads for _ in range(slices))


@pytest.mark.parametrize("scenario", ["shelf", "near"])
def test_cutting_a_carrier_into_intervals_keeps_the_goodput(scenario):
    assert reads(scenario, 0, 2500) == pytest.approx(reads(scenario, 0, 1), rel=0.02)


def test_a_seed_fixes_the_room_and_the_reads():
    assert reads("office", 1, 5) == reads("office", 1, 5) != reads("office", 2, 5)


def test_a_cap_removes_steps_and_never_rounds_up():
    assert open_reader("sim:office", PowerLimits(20.2)).capabilities.max_power_dbm == 20.0
    with pytest.raises(InputError, match="lowest step"):
        open_reader("sim:office", PowerLimits(1.0))


@pytest.mark.parametrize("url", ["office", "http://reader", "sim:", "sim:attic"])
def test_an_unknown_reader_is_refused(url):
    with pytest.raises(InputError):
        open_reader(url, PowerLimits())
