import json
import socket

import pytest

from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.gen2.sensor_profile import SensorPacket
from airthrift.backscatter.phy.modulator import Backscatter, Waveform

PACKET = SensorPacket(tag=1, sequence=2, data=3)


@pytest.fixture
def recording(tmp_path):
    waveform = Waveform(25e-6, 160e3)
    waveform.carrier(1e-3)
    waveform.exchange(Query(encoding=2), 0x1234, PACKET.epc, Backscatter())
    waveform.samples(2e6).tofile(tmp_path / "<b>.cf32")
    return tmp_path / "<b>.cf32"


def frames_of(cli, path, sample_rate):
    return cli("backscatter", "decode", path, "--sample-rate", sample_rate, "--json").json["frames"]


def test_decode_gives_frames_and_writes_nothing_unasked(cli, recording, tmp_path):
    frames = frames_of(cli, recording, 2e6)
    assert [(frame["kind"], frame["crc_ok"], frame["epc"]) for frame in frames] == [
        ("query", True, None),
        ("rn16", None, None),
        ("ack", None, None),
        ("epc", True, PACKET.epc),
    ]
    assert frames[-1]["sensor"] == {"tag": 1, "sequence": 2, "data": 3}
    assert list(tmp_path.iterdir()) == [recording]


def test_decode_draws_the_waveform(cli, recording, tmp_path):
    outcome = cli(
        "backscatter", "decode", recording, "--sample-rate", 2e6, "-o", "out", "--responses"
    )
    page = (tmp_path / "out" / "report.html").read_text()
    assert PACKET.epc in outcome.stdout
    assert (page.count("<svg"), PACKET.epc in page, "&lt;b&gt;.cf32" in page) == (5, True, True)
    assert (
        len(json.loads((tmp_path / "out" / "frames.json").read_text())["frames"][1]["response"])
        == 4
    )


@pytest.mark.parametrize("sample_rate", ["200k", "10M"])
def test_a_wrong_sample_rate_is_pointed_out_and_the_bits_survive(cli, recording, sample_rate):
    outcome = cli("backscatter", "decode", recording, "--sample-rate", sample_rate, "--json")
    assert outcome.json["epcs"] == {PACKET.epc: 1}
    assert "sample rate is probably wrong" in outcome.stderr


@pytest.mark.parametrize("options", [[], ["--sample-rate", 0], ["--sample-rate", "nan"]])
def test_a_missing_or_absurd_sample_rate_is_bad_input(cli, recording, options):
    outcome = cli("backscatter", "decode", recording, *options)
    assert (outcome.code, "sample rate" in outcome.stderr) == (2, True)


def test_the_wisp_recording_decodes(cli, field_data):
    ack, epc, req_rn, handle = frames_of(
        cli, field_data / "gen2" / "tudelft_wisp_envelope.txt", 10e6
    )
    assert (ack["kind"], ack["rn16"]) == ("ack", "FFFF")
    assert (epc["pc"], epc["epc"], epc["crc"]) == ("3400", "0034B00710ADE30000000000", "F165")
    assert int(req_rn["bits"], 2) == 0xC1_FFFF_3FAB
    assert (handle["kind"], handle["crc_ok"]) == ("handle", True)


def test_the_miller_recording_decodes(cli, field_data):
    frames = frames_of(cli, field_data / "gen2" / "usrp_query_miller2_rn16.mat", 800e3)
    assert [frame["bits"] for frame in frames[::2]] == ["1000001100000000010101"] * 5
    assert [frame["rn16"] for frame in frames[1::2]] == ["FD74", "DBF2", "628C", "DD1D", "B8DB"]


def test_replies_that_the_reader_talks_over_are_not_invented(cli, field_data):
    frames = frames_of(cli, field_data / "gen2" / "usrp_miller2_matched_filter.cf32", 400e3)
    assert [(frame["kind"], frame["crc_ok"]) for frame in frames] == [
        ("query", True),
        ("ack", None),
    ] * 108


def test_inspect_lists_tags_and_antennas(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Timestamp,EPC\n2025-01-31 10:00:00,AB\n2025-01-31 10:00:04,AB\n"
    )
    assert cli("backscatter", "inspect", "a.csv", "--json").json["reads_per_s"] == 0.5
    assert cli("backscatter", "inspect", "a.csv").stdout.splitlines()[-1].split()[:4] == [
        "AB",
        "-",
        "2",
        "0.5",
    ]


def test_emulate_says_where_it_listens(cli):
    outcome = cli("backscatter", "emulate", "--port", 0, "--duration", 0, "--json")
    assert outcome.json["url"].startswith("llrp://127.0.0.1:")
    assert outcome.json["url"] in outcome.stderr


def test_a_port_in_use_is_bad_input(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("backscatter", "emulate", "--port", taken.getsockname()[1])
    assert (outcome.code, "cannot listen" in outcome.stderr) == (2, True)
