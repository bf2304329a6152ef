"""Programs that we did not write, over loopback."""

import asyncio
import importlib.util
import shutil
import subprocess
import sys
import threading

import pytest
from llrpkit.emulator import LLRPEmulator
from llrpkit.protocol import enums, messages, params

from airthrift.api.backscatter import inspect
from airthrift.backscatter.link import PowerLimits, Setting
from airthrift.backscatter.readers.addresses import Address
from airthrift.backscatter.readers.llrp import connect
from airthrift.backscatter.readers.llrp.connection import Connection
from airthrift.backscatter.readers.llrp.custody import Custody, ask
from airthrift.backscatter.readers.llrp.identity import load_capabilities
from tests.backscatter.packet_capture import write_capture
from tests.backscatter.reader_contract import full_power

# sllurp is under the GPL, so it runs in a process of its own. It waits for an answer only after it
# has sent the request, so it is told to disconnect from its own thread, where none can overtake it.
SLLURP = """
import sys, threading
from sllurp.llrp import LLRPReaderClient, LLRPReaderConfig
epcs, enough = [], threading.Event()
def on_tags(reader, tags):
    epcs.extend(tag["EPC"].decode().upper() for tag in tags)
    if len(epcs) >= 20 and not enough.is_set():
        enough.set()
        reader.disconnect()
options = {"session": 0, "report_every_n_tags": 1, "tx_power_dbm": 25.0, "mode_identifier": 2}
reader = LLRPReaderClient("127.0.0.1", int(sys.argv[1]), LLRPReaderConfig(options))
reader.add_tag_report_callback(on_tags)
reader.connect()
enough.wait(30)
reader.join(10)
print(*epcs)
"""


@pytest.mark.skipif(not importlib.util.find_spec("sllurp"), reason="sllurp is not installed")
@pytest.mark.parametrize("is_r420", [False, True])
def test_sllurp_inventories_our_emulator(make_bench, request, is_r420):
    path = is_r420 and request.getfixturevalue("field_data") / "llrp" / "llrp_edgex_caps.bytes"
    bench = make_bench(path and load_capabilities(path))
    command = [sys.executable, "-c", SLLURP, str(bench.port)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    epcs = done.stdout.split()
    assert len(epcs) >= 20
    assert set(epcs) == {"E28011700000020A00000001"}
    assert bench.device.airtime.max_power_dbm == 25.0
    assert bench.device.operation is None


@pytest.fixture
def their_emulator():
    loop, emulator = asyncio.new_event_loop(), LLRPEmulator(host="127.0.0.1", reads_per_sec=300)
    loop.run_until_complete(emulator.start())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield emulator
    asyncio.run_coroutine_threadsafe(emulator.stop(), loop).result()
    asyncio.run_coroutine_threadsafe(asyncio.sleep(0.05), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_our_client_drives_llrpkits_emulator(their_emulator):
    with connect(f"llrp://127.0.0.1:{their_emulator.port}", PowerLimits()) as reader:
        strong = reader.read(full_power(reader, 0.6))
        weak = reader.read(Setting(10.0, reader.capabilities.rates[-1], 0.6))
        pause = reader.read(Setting(10.0, reader.capabilities.rates[-1], 0.0, 0.2))
    assert reader.capabilities.max_power_dbm == 27.0
    assert set(strong.reads) <= {tag.epc.hex().upper() for tag in their_emulator.tags}
    assert len(strong.reads) > len(weak.reads) > 0
    assert strong.total_reads > weak.total_reads
    assert pause.total_reads == 0


def test_an_owners_kill_order_is_suspended_while_we_read(their_emulator):
    kill = params.AccessCommand(
        air_protocol_tag_spec=params.C1G2TagSpec(c1_g2_target_tags=[params.C1G2TargetTag()]),
        access_command_op_specs=[params.C1G2Kill(op_spec_id=1, kill_password=1)],
    )
    spec = params.AccessSpec(
        access_spec_id=3,
        protocol_id=enums.AirProtocols.EPCGlobalClass1Gen2,
        access_spec_stop_trigger=params.AccessSpecStopTrigger(),
        access_command=kill,
    )
    connection = Connection(Address("127.0.0.1", their_emulator.port), 10, lambda reads: None)
    ask(connection, messages.ADD_ACCESSSPEC(access_spec=spec))
    ask(connection, messages.ENABLE_ACCESSSPEC(access_spec_id=3))
    custody = Custody.survey(connection)
    custody.take_over(connection, max_specs=4)
    during = Custody.survey(connection).enabled_access_specs
    custody.give_back(connection)
    after = Custody.survey(connection).enabled_access_specs
    connection.close()
    assert (during, after) == ([], [3])


@pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
def test_tshark_finds_no_malformed_message(bench, tmp_path):
    bench.refuse(lambda radio: radio.rf_transmitter.transmit_power > 65)
    with connect(bench.url, PowerLimits()) as reader:
        reads = reader.read(full_power(reader, 0.05, pause_s=1.2)).total_reads
    # One message that is malformed on purpose shows that tshark would tell.
    spoilt = bytearray(bench.sent(messages.ADD_ROSPEC)[0].to_bytes())
    spoilt[12:14] = b"\x7f\xff"
    segments, positions = [], {True: 0, False: 0}
    for from_reader, data in [*bench.traffic, (False, bytes(spoilt))]:
        segments.append((from_reader, positions[from_reader], data))
        positions[from_reader] += len(data)
    write_capture(tmp_path / "a.pcap", segments)

    def frames(condition):
        command = [
            "tshark",
            "-n",
            "-r",
            tmp_path / "a.pcap",
            "-Y",
            condition,
            "-Tfields",
            "-eframe.number",
        ]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    assert len(frames("llrp")) == len(segments)
    assert frames(
        "_ws.malformed || _ws.expert.severity >= error || llrp.invalid_length_of_string_claimed"
    ) == [str(len(segments))]
    assert inspect(tmp_path / "a.pcap").reads == reads
