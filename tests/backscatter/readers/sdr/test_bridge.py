import contextlib
import json
import subprocess
import sys

import pytest
import zmq

from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.gen2.sensor_profile import SensorPacket
from airthrift.backscatter.link import PowerLimits, Setting
from airthrift.backscatter.phy.decoder import Decoder
from airthrift.backscatter.phy.modulator import Backscatter, Waveform
from airthrift.backscatter.physics.scenario import load_scenario
from airthrift.backscatter.readers.sdr import connect
from airthrift.backscatter.readers.sdr.listener import Listener
from airthrift.backscatter.readers.simulated import SimulatedReader
from airthrift.errors import InputError
from tests.backscatter.reader_contract import ReaderContract, full_power

LIMITS = PowerLimits(region="fcc")


@contextlib.contextmanager
def radio(scenario):
    """A simulated radio in another process, and its URL."""
    command = [sys.executable, "-m", "airthrift", "backscatter", "emulate", "--sdr", "--json"]
    command += ["--port", "0", "--scenario", scenario]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process, process.stderr.readline().split()[-1] + "&timeout_s=10&latency_s=0.05"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def shelf_url():
    with radio("shelf") as (_, url):
        yield url


@pytest.fixture
def reader(shelf_url):
    with connect(shelf_url, LIMITS) as opened:
        yield opened


class TestSdrReader(ReaderContract):
    pass


@pytest.mark.parametrize("encoding", range(4))
def test_the_waveform_carries_what_the_simulator_did(reader, encoding):
    setting = Setting(25.0, reader.capabilities.rates[encoding], 0.4, 0.1)
    seen, direct = reader.read(setting), SimulatedReader(load_scenario("shelf")).read(setting)
    assert seen.setting == setting
    assert seen.total_reads == pytest.approx(direct.total_reads, rel=0.15)
    assert seen.channel.rssi_dbm == pytest.approx(direct.channel.rssi_dbm, abs=3.0)


def test_the_radio_obeys_the_cap_and_its_loss_is_no_exception():
    with (
        radio("office") as (process, url),
        connect(url.replace("_s=10", "_s=1"), PowerLimits(28.1)) as reader,
    ):
        probe = reader.read(Setting(99.0, reader.capabilities.rates[0], 3.0, probe=True))
        process.terminate()
        sent = json.loads(process.stdout.read())
        lost = reader.read(full_power(reader, 0.2))
    assert 0.01 < probe.channel.power_up_s < probe.carrier_s < 3.0
    assert sent["max_power_dbm"] == pytest.approx(28.0)
    assert not lost.connected
    assert lost.elapsed_s > 0


def test_an_sdr_has_no_region_of_its_own(shelf_url):
    with pytest.raises(InputError, match="region is unknown"):
        connect(shelf_url, PowerLimits())


def test_a_silent_radio_is_named_in_the_error():
    with (
        zmq.Context() as context,
        context.socket(zmq.PUB) as stream,
        context.socket(zmq.PULL) as orders,
    ):
        ports = [socket.bind_to_random_port("tcp://127.0.0.1") for socket in (stream, orders)]
        with pytest.raises(InputError, match="no samples came"):
            connect("zmq://127.0.0.1:{}?control_port={}&timeout_s=0.1".format(*ports), LIMITS)


def test_a_sensor_datum_that_is_sent_again_counts_once():
    waveform, listener = Waveform(25e-6, 160e3), Listener(0.0)
    waveform.carrier(1e-3)
    for sequence in 1, 1, 2:
        waveform.exchange(Query(dr=1), 1, SensorPacket(7, sequence, 99).epc, Backscatter())
    listener.hear(Decoder(2e6).decode([waveform.samples(2e6)]))
    seen = listener.tally.take(Setting(0, None, 1), 1, 1, True)
    assert seen.reads == {"A55A00000007": 2}


def test_the_whole_loop_holds_a_target_on_less_than_full_power(cli):
    """Waveform, demodulator, probe, the trained model and the order back to the radio."""
    with radio("near") as (_, url):
        options = ["--target", 8, "--duration", 8, "--max-power-dbm", 30, "--reader-profile", "rf"]
        run = cli("backscatter", "run", "--reader", url, *options, "--json").json
    assert run["reads_per_s"] == pytest.approx(8, rel=0.3)
    assert run["rf_energy_j"] < 0.7 * run["duration_s"]
    assert run["source"] == "simulated"
