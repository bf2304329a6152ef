import contextlib
import copy
import socket
import subprocess
import sys

import pytest
from llrpkit.protocol import decode_message, enums, messages, params

from airthrift.backscatter.link import PowerLimits, Setting
from airthrift.backscatter.readers.llrp import connect
from airthrift.backscatter.readers.llrp.identity import default_capabilities, load_capabilities
from airthrift.backscatter.readers.llrp.specs import Burst, burst_spec
from airthrift.errors import CheckError, InputError
from tests.backscatter.reader_contract import ReaderContract, full_power
from tests.backscatter.readers.llrp.bench import FAULTS, mode_of, passing, radio_of, wait_until

NO_LIMITS = PowerLimits()


@pytest.fixture
def reader(bench):
    with connect(bench.url, NO_LIMITS) as opened:
        yield opened


class TestLlrpReader(ReaderContract):
    pass


def band_of(capabilities):
    return capabilities.regulatory_capabilities.uhf_band_capabilities


def read_until_connected(reader):
    seen = [reader.read(full_power(reader, 0.1))]
    while not (seen[-1].connected and seen[-1].total_reads):
        assert len(seen) < 30
        seen.append(reader.read(full_power(reader, 0.1)))
    return seen


def test_a_real_readers_tables_are_understood(make_bench, field_data):
    bench = make_bench(load_capabilities(field_data / "llrp" / "llrp_edgex_caps.bytes"))
    with connect(bench.url, PowerLimits(antenna_gain_dbi=6)) as reader:
        able = reader.capabilities
        assert reader.read(full_power(reader, 0.1)).total_reads
    assert (len(able.powers_dbm), able.powers_dbm[0], able.max_power_dbm) == (81, 10.0, 30.0)
    assert [rate.bits_per_s for rate in able.rates] == [640e3, 320e3, 160e3, 68.5e3, 21325]
    assert bench.radios()[0].rf_transmitter.transmit_power == 81
    assert able.source == "simulated"


@pytest.mark.parametrize("first_index", [0, 1])
def test_a_request_below_the_table_sends_its_lowest_index(make_bench, first_index):
    capabilities = default_capabilities()
    for position, step in enumerate(band_of(capabilities).transmit_power_level_table_entrys):
        step.index = first_index + position
    bench = make_bench(capabilities)
    with connect(bench.url, NO_LIMITS) as reader:
        reader.read(Setting(3.0, reader.capabilities.rates[0], 0.05))
    assert [radio.rf_transmitter.transmit_power for radio in bench.radios()] == [first_index]
    assert bench.device.airtime.max_power_dbm == 10.0


@pytest.mark.parametrize(
    ("standard", "limits", "cap_dbm"),
    [(1, NO_LIMITS, 27), (2, NO_LIMITS, 26), (0, PowerLimits(20.1), 20)],
)
def test_not_even_a_probe_passes_the_limit(make_bench, standard, limits, cap_dbm):
    capabilities = default_capabilities()
    capabilities.regulatory_capabilities.communications_standard = standard
    bench = make_bench(capabilities)
    with connect(bench.url, limits) as reader:
        reader.read(Setting(32.5, reader.capabilities.rates[0], 0.05, probe=True))
    assert bench.device.airtime.max_power_dbm == cap_dbm


@pytest.mark.parametrize(
    ("standard", "limits"), [(0, NO_LIMITS), (6, NO_LIMITS), (1, PowerLimits(5))]
)
def test_an_unknown_region_or_too_low_a_cap_leaves_the_reader_untouched(
    make_bench, standard, limits
):
    capabilities = default_capabilities()
    capabilities.regulatory_capabilities.communications_standard = standard
    bench = make_bench(capabilities)
    with pytest.raises(InputError, match=r"region is unknown|lowest step"):
        connect(bench.url, limits)
    assert len(bench.sent(object)) == 1


def test_a_reader_that_returns_in_a_stricter_region_is_capped_anew(make_bench):
    capabilities = default_capabilities()
    bench = make_bench(capabilities)
    with connect(bench.url, NO_LIMITS) as reader:
        capabilities.regulatory_capabilities.communications_standard = 2
        bench.once_to_client(FAULTS["dropped"])
        reader.read(full_power(reader, 0.1))
        assert read_until_connected(reader)[-1].setting.power_dbm == 26.0


def test_a_mode_is_sent_by_its_identifier_in_session_0(make_bench):
    capabilities = default_capabilities()
    table = band_of(capabilities).air_protocol_uhfrf_mode_tables[0].c1_g2_uhfrf_mode_table_entrys
    table[:] = table[:0:-1]
    for mode, identifier in zip(table, [7, 120, 2], strict=True):
        mode.mode_identifier = identifier
    bench = make_bench(capabilities)
    with connect(bench.url, NO_LIMITS) as reader:
        counts = [
            reader.read(Setting(27, rate, 0.2)).total_reads for rate in reader.capabilities.rates
        ]
    assert list(map(mode_of, bench.radios())) == [2, 120, 7]
    commands = [radio.air_protocol_inventory_command_settings[0] for radio in bench.radios()]
    assert {command.c1_g2_singulation_control.session for command in commands} == {0}
    assert counts[0] > counts[2] > 5


def test_a_listed_mode_that_is_refused_gives_way_to_the_nearest(bench, reader):
    bench.refuse(lambda radio: mode_of(radio) == 0)
    seen = reader.read(full_power(reader, 0.1))
    assert (seen.connected, seen.setting.rate) == (True, reader.capabilities.rates[1])


def test_a_refused_power_gives_way_to_a_lower_one(bench, reader):
    bench.refuse(lambda radio: radio.rf_transmitter.transmit_power > 60)
    assert reader.read(full_power(reader, 0.1)).setting.power_dbm == 24.0


def test_a_reader_that_takes_no_setting_ends_the_run(bench, reader):
    bench.refuse(lambda radio: True)
    with pytest.raises(CheckError, match="no transmit power has the index"):
        read_until_connected(reader)


def test_a_setting_that_is_silently_changed_is_never_started(bench, reader):
    def raise_power(data):
        message = decode_message(data)
        if isinstance(message, messages.ADD_ROSPEC):
            radio_of(message.ro_spec).rf_transmitter.transmit_power = 91
        return [message.to_bytes()]

    bench.to_reader = raise_power
    assert not reader.read(full_power(reader, 0.1)).connected
    assert bench.device.airtime.max_power_dbm is None
    bench.to_reader = passing
    assert reader.read(full_power(reader, 0.1)).total_reads


@pytest.mark.parametrize("fault", FAULTS)
def test_reading_resumes_after_a_fault(bench, fault):
    with connect(bench.url + "?timeout_s=1", NO_LIMITS) as reader:
        bench.once_to_client(FAULTS[fault])
        assert not reader.read(full_power(reader, 0.1)).connected
        read_until_connected(reader)
    assert bench.connections > 1
    assert bench.device.specs == {}


def test_messages_split_into_bytes_lose_no_read(bench, reader):
    bench.to_client = bench.to_reader = lambda data: [bytes([byte]) for byte in data]
    seen = reader.read(Setting(27, reader.capabilities.rates[-1], 0.2))
    assert seen.total_reads == bench.device.airtime.reads > 0


def test_reconnection_backs_off_and_outlasts_a_restart(bench, reader):
    bench.is_down = True
    waits_s = [reader.read(full_power(reader, 0.1)).elapsed_s for _ in range(6)]
    bench.device.specs.clear()
    bench.is_down = False
    assert sum(waits_s) > 1.0
    read_until_connected(reader)


def test_a_connection_lost_in_the_pause_keeps_the_bursts_reads(bench, reader):
    bench.once_to_client(FAULTS["dropped"], messages.KEEPALIVE)
    seen = reader.read(full_power(reader, 0.05, pause_s=30.0))
    assert seen.connected
    assert seen.total_reads == bench.device.airtime.reads
    assert seen.elapsed_s < 30.0


def test_a_probe_ends_once_it_has_seen_every_tag(make_bench):
    with connect(make_bench(scenario="pallet").url, NO_LIMITS) as reader:
        probe = reader.read(full_power(reader, 5.0, probe=True))
        assert set(probe.reads) == set(reader.read(full_power(reader, 0.3)).reads)
    assert probe.carrier_s < 2.0


def test_a_pause_switches_the_carrier_off_and_answers_keepalives(bench, reader):
    seen = reader.read(full_power(reader, 0.1, pause_s=1.3, sleep=True))
    assert bench.device.airtime.carrier_s == pytest.approx(0.1, abs=0.01)
    assert not seen.setting.sleep
    wait_until(lambda: bench.sent(messages.KEEPALIVE_ACK))


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt, ZeroDivisionError])
def test_the_reader_is_left_as_it_was_found(bench, ending):
    owners = burst_spec(Burst(5, 2, 700, 2), [2], 1, 1)
    owners.ro_spec_id, owners.current_state = 9, enums.ROSpecState.Inactive
    bench.device.specs[9] = copy.deepcopy(owners)
    bench.device.configuration.keepalive = params.KeepaliveSpec(
        keepalive_trigger_type=1, periodic_trigger_value=30_000
    )
    before = bench.device.configuration.describe()
    with (
        contextlib.suppress(KeyboardInterrupt, ZeroDivisionError),
        connect(bench.url, NO_LIMITS) as reader,
    ):
        assert reader.read(full_power(reader, 0.05)).total_reads
        if ending:
            bench.is_down = True
            reader.read(full_power(reader, 0.1))
            bench.is_down = False
            raise ending
    assert bench.device.operation is None
    assert bench.device.specs == {9: owners}
    assert bench.device.configuration.describe() == before


def test_the_reader_falls_silent_when_its_client_is_killed(bench):
    program = f"""
from airthrift.backscatter.link import PowerLimits, Setting
from airthrift.backscatter.readers.llrp import connect
reader = connect({bench.url!r}, PowerLimits())
reader.read(Setting(20, reader.capabilities.rates[-1], 3600))
"""
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        try:
            wait_until(lambda: bench.device.operation)
        finally:
            process.kill()
    wait_until(lambda: bench.device.operation is None)
    assert bench.device.airtime.carrier_s <= len(bench.sent(messages.START_ROSPEC)) + 1e-6
    with connect(bench.url, NO_LIMITS) as successor:
        assert successor.read(full_power(successor, 0.05)).total_reads
    assert bench.device.specs == {}


def test_a_second_client_is_told_that_the_reader_is_in_use(bench, reader):
    with pytest.raises(InputError, match="in use"):
        connect(bench.url, NO_LIMITS)


def test_a_server_that_says_nothing_is_given_up():
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        pytest.raises(InputError, match="greeting"),
    ):
        connect(f"llrp://127.0.0.1:{mute.getsockname()[1]}?timeout_s=0.1", NO_LIMITS)


@pytest.mark.parametrize("ending", ["x", "/path", "?antenna=1", "?antennas=1,,2", "?antennas=9"])
def test_a_bad_url_is_refused(bench, ending):
    with pytest.raises(InputError, match="llrp://"):
        connect(bench.url + ending, NO_LIMITS)
