import struct

import dpkt
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airthrift.api.backscatter import inspect, run
from airthrift.backscatter.formats.llrp_messages import Framer, FramingError
from airthrift.errors import InputError
from tests.backscatter.packet_capture import write_capture

ITEM_TEST = """// 20/10/2025 14:40:07
// ReaderName=r, AntennaIDs=1,2, Session=1
// Timestamp, EPC, TID, Antenna, RSSI, Frequency
2025-10-20T14:25:39.0000000-03:00;AAAA;;1;-50,5;918,75
2025-10-20T14:25:40.0000000-03:00;AAAA;;2;-60;918,75
2025-10-20T14:25:41.0000000-03:00;0012;;1;-41,5;918,75
"""


def report(time_s, rssi_dbm=-50, count=1):
    """An RO_ACCESS_REPORT, laid out from the standard rather than by the codec."""
    fields = (
        b"\x8d"
        + b"\xab" * 12
        + struct.pack(">BHBbBQBH", 0x81, 2, 0x86, rssi_dbm, 0x82, time_s * 10**6, 0x88, count)
    )
    body = struct.pack(">HH", 240, 4 + len(fields)) + fields
    return struct.pack(">HII", 1024 + 61, 10 + len(body), 0) + body


def look(tmp_path, content):
    (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
    return inspect(tmp_path / "log")


@pytest.mark.parametrize(
    "text",
    [
        ITEM_TEST,
        ITEM_TEST + ",,,\n",
        ITEM_TEST.replace(",5;", ".5;").replace(",75", ".75").replace(";", ","),
        ITEM_TEST.lower().replace("20t", "20T"),
    ],
)
def test_an_item_test_export_gives_rates_and_rssi(tmp_path, text):
    result = look(tmp_path, text)
    assert (result.reads, result.tags, result.duration_s) == (3, 2, 2.0)
    assert [(tag.epc, tag.reads_per_s, tag.mean_rssi_dbm) for tag in result.by_tag] == [
        ("0012", 0.5, -41.5),
        ("AAAA", 1.0, -55.25),
    ]
    assert [(port.antenna, port.reads) for port in result.by_antenna] == [(1, 2), (2, 1)]


def test_an_epc_that_a_spreadsheet_made_a_number_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 6: epc '3,3E\+23'"):
        look(tmp_path, ITEM_TEST.replace("0012", "3,3E+23"))


def test_a_report_counts_for_as_many_reads_as_it_says(tmp_path):
    (tag,) = look(tmp_path, report(10, -50, 3) + report(12, -54)).by_tag_and_antenna
    assert (tag.epc, tag.antenna, tag.reads_per_s, tag.mean_rssi_dbm) == ("AB" * 12, 2, 2.0, -51.0)


def test_a_capture_that_was_cut_short_keeps_its_whole_reports(tmp_path):
    result = look(tmp_path, report(1) + report(2)[:-4])
    assert (result.reads, result.reads_per_s) == (1, None)
    assert "1 damaged" in result.notices[0]


def test_bytes_that_are_not_llrp_are_located(tmp_path):
    with pytest.raises(InputError, match=f"byte {len(report(1))}"):
        look(tmp_path, report(1) + b"\xff" * 20)


@pytest.mark.parametrize("writer", [dpkt.pcap.Writer, dpkt.pcapng.Writer])
def test_tcp_is_put_back_in_order_and_counted_once(tmp_path, writer):
    stream = b"".join(report(time_s) for time_s in range(10))
    pieces = [(True, 2**32 - 100 + at, stream[at : at + 30]) for at in range(0, len(stream), 30)]
    muddled = [pieces[1], pieces[0], *pieces[1:], pieces[3], (False, 0, b"GET / HTTP/1.1\r\n")]
    write_capture(tmp_path / "a.pcap", muddled, writer)
    result = inspect(tmp_path / "a.pcap")
    assert (result.reads, result.notices) == (10, ())


def test_a_lost_packet_costs_only_its_own_report(tmp_path):
    size = len(report(0))
    write_capture(tmp_path / "a.pcap", [(True, n * size, report(n)) for n in (0, 1, 3)])
    result = inspect(tmp_path / "a.pcap")
    assert (result.reads, len(result.notices)) == (3, 1)


def test_a_run_log_gives_the_reads_of_all_its_runs(tmp_path):
    runs = [run("sim:pallet", target, 10, output=tmp_path).summary for target in (50, 150)]
    with (tmp_path / "log.jsonl").open("a") as log:
        log.write('{"time_s": 1')
    result = inspect(tmp_path / "log.jsonl")
    assert (result.reads, result.tags) == (sum(each.reads for each in runs), runs[0].tags_seen)
    assert result.reads_per_s == pytest.approx(100, 0.1)
    assert "1 damaged" in result.notices[0]


def test_messages_are_framed_byte_by_byte():
    framer = Framer()
    messages = [
        message for byte in report(1) * 3 + b"\x04" for message in framer.feed(bytes([byte]))
    ]
    assert (len(messages), framer.pending_bytes) == (3, 1)


@pytest.mark.parametrize("length", [0, 9, 2**32 - 1])
def test_an_impossible_length_is_refused_at_once(length):
    with pytest.raises(FramingError):
        list(Framer().feed(struct.pack(">HII", 1024 + 61, length, 0)))


@given(st.sampled_from([11, 61, 63, 1023]), st.binary(max_size=60))
def test_any_body_is_one_message_or_one_damaged_one(kind, body):
    assert len(list(Framer().feed(struct.pack(">HII", 1024 + kind, 10 + len(body), 0) + body))) == 1


def test_real_logs_give_their_known_figures(field_data):
    export = inspect(field_data / "backscatter" / "itemtest_export.csv")
    assert (export.reads, export.tags, round(export.duration_s, 3)) == (99, 19, 1.383)
    stream = inspect(field_data / "llrp" / "llrp_sllurp_ro_access_reports.bin")
    assert (stream.reads, max(len(tag.epc) for tag in stream.by_tag) * 4) == (45, 144)
    assert inspect(field_data / "llrp" / "llrp_edgex_report001.bytes").reads == 1
