"""Whatever a file or a message holds, the result is an answer or airthrift's own error."""

import io
import json
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

import dpkt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from airthrift import api
from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.gen2 import commands, replies
from airthrift.backscatter.phy.decoder import Decoder
from airthrift.backscatter.readers.sdr import wire
from tests.backscatter.formats.test_samples import numbers
from tests.backscatter.formats.test_tag_logs import ITEM_TEST, report
from tests.backscatter.packet_capture import write_capture
from tests.backscatter.phy.test_decoder import EPC, RATE_HZ, TAG, received, start
from tests.damage import EXAMPLES, corrupted, damaged, outcomes_of

BOTH = {True, False}
SCENARIO = """base = "office"
tags = 2
distance_m = [0.3, 0.6]
tilt_deg = 10
motion = "linear"
speed_m_per_s = 0.1
room_m = 4
reflectors = 5
reflection = 1
stirred = 0.2
metal_objects = 1
blockage_db = 1
noise_dbm = -50
antenna_gain_dbi = 9
frequency_hz = 915e6
turn_on_dbm = -4
capacitance_f = 47e-6
leak_ohm = 2e6
"""
PROFILE = "draw_w = [[20, 3.5], [30, 6.5]]\nidle_w = 0.85\nsleep_w = 0.02\nwake_s = 0.02\n"


@pytest.fixture(scope="module")
def one_read():
    waveform = start()
    waveform.exchange(commands.Query(encoding=1), 0x5AC3, EPC, TAG)
    return received(waveform).astype(np.complex64)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@settings(max_examples=10 * EXAMPLES)
@given(st.sampled_from(["", "1000", "1010", "11000"]), st.text("01", max_size=120), st.randoms())
def test_any_bits_are_a_command_or_none_and_any_reply_of_its_length_splits(code, bits, random):
    command = commands.parse_command(code + bits)
    if command is not None and (expected := replies.expected_reply(command)):
        kind, length = expected
        answer = "".join(random.choices("01", k=5000))
        length = replies.stated_length(kind, answer) or length
        assert replies.parse_reply(kind, answer[:length]).kind == kind


def test_a_mangled_waveform_never_gives_another_epc(one_read):
    random, found = np.random.default_rng(0), set()
    for _ in range(5 * EXAMPLES):
        pieces = np.split(one_read, np.sort(random.integers(len(one_read), size=4)))
        place = random.integers(1, 4)
        changes = [0, -1, 1e12, 1e-12, random.normal(size=len(pieces[place]))]
        piece = pieces[place] * changes[random.integers(5)]
        pieces[place] = [piece, pieces[place][::2], np.tile(pieces[place], 2)][random.integers(3)]
        blocks = [piece.astype(np.complex64) for piece in pieces]
        decoder = Decoder(RATE_HZ * random.choice([1, 1, 1, 0.01, 0.3, 3, 100]), True)
        found |= {frame.to_json().get("epc") for frame in decoder.decode(blocks)}
    assert found == {EPC, None}


@pytest.mark.parametrize("compressed", [False, True])
def test_a_damaged_matlab_file(one_read, compressed):
    path = Path("a.mat")
    savemat(path, {"fs": 2e6, "rx": one_read[:200]}, do_compression=compressed)
    contents = corrupted(b"MATLAB 5.0".ljust(116) + path.read_bytes()[116:])
    assert outcomes_of(contents, path, lambda: api.backscatter.decode(path, RATE_HZ)) == BOTH


def test_damaged_samples_as_text(one_read):
    path = Path("a.txt")
    text = "I,Q\n" + "".join(f"{value.real:.3f},{value.imag:.3f}\n" for value in one_read[:30])
    assert outcomes_of(damaged(text), path, lambda: api.backscatter.decode(path, RATE_HZ)) == BOTH


def test_damaged_sigmf_metadata(one_read):
    path = Path("a.sigmf-meta")
    one_read.tofile("a.sigmf-data")
    facts = {"datatype": "cf32_le", "sample_rate": RATE_HZ, "num_channels": 1, "trailing_bytes": 0}
    meta = {
        "global": {f"core:{name}": value for name, value in facts.items()},
        "captures": [{"core:sample_start": 0, "core:header_bytes": 0}],
        "annotations": [{"core:sample_start": 0, "core:sample_count": 10}],
    }
    contents = damaged(json.dumps(meta))
    assert outcomes_of(contents, path, lambda: api.backscatter.decode(path)) == BOTH


@pytest.mark.parametrize("kind", ["itemtest", "run", "stream", "pcap", "pcapng"])
def test_a_damaged_log_of_reads(kind):
    path, stream = Path("log"), report(1) + report(2)
    if kind.startswith("pcap"):
        segments = [(True, 0, stream[:50]), (True, 50, stream[50:])]
        write_capture(path, segments, getattr(dpkt, kind).Writer)
        stream = path.read_bytes()

    def inspect():
        json.dumps(api.backscatter.inspect(path).to_json(), allow_nan=False)

    run = api.backscatter.run("sim:shelf", 50, 0.5, output="run")
    texts = {"itemtest": ITEM_TEST, "run": run.log.read_text()}
    contents = damaged(texts[kind]) if kind in texts else corrupted(stream)
    assert outcomes_of(contents, path, inspect, 2) == BOTH


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.xz"])
def test_a_damaged_archive_of_samples(name):
    path, member = Path(name), tarfile.TarInfo("sample_40_30_0.txt")
    member.size = len(numbers())
    if name == "a.zip":
        with zipfile.ZipFile(path, "w") as bundle:
            bundle.writestr(zipfile.ZipInfo(member.name), numbers(), zipfile.ZIP_DEFLATED)
    else:
        with tarfile.open(path, "w:xz" if name.endswith("xz") else "w") as archive:
            archive.addfile(member, io.BytesIO(numbers()))
    assert outcomes_of(corrupted(path.read_bytes()), path, lambda: read_samples(path), 2) == BOTH


@pytest.mark.parametrize(
    ("text", "reader", "profile"), [(SCENARIO, "sim:a.toml", None), (PROFILE, "sim:near", "a.toml")]
)
def test_a_damaged_scenario_or_profile(text, reader, profile):
    def run():
        result = api.backscatter.run(reader, 5, 2, reader_profile=profile)
        json.dumps(result.to_json(), allow_nan=False)

    assert outcomes_of(damaged(text), Path("a.toml"), run, 2) == BOTH


@given(corrupted(wire.pack_samples(np.ones(4, np.complex64), 77)))
def test_a_damaged_message_from_a_radio(message):
    with suppress(wire.WireError):
        assert wire.unpack_samples(message)[0].nbytes <= len(message)
