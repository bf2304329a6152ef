import tracemalloc

import numpy as np
import pytest
from scipy import signal

from airthrift.backscatter.gen2 import commands, replies
from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.link import RESPONSE_SHAPE
from airthrift.backscatter.phy.decoder import Decoder
from airthrift.backscatter.phy.modulator import Backscatter, Waveform, add_noise
from benchmarks import signals_error_rate

EPC = "300833B2DDD9014000000001"
RATE_HZ = 2e6
TAG = Backscatter(0.03 + 0.02j)


def start(tari_s=12.5e-6, link_hz=160e3, amplitude=1.0):
    waveform = Waveform(tari_s, link_hz, amplitude)
    waveform.carrier(300e-6)
    return waveform


def received(waveform, noise=1e-5, sample_rate_hz=RATE_HZ):
    return add_noise(waveform.samples(sample_rate_hz), noise, np.random.default_rng(0))


def decode(samples, sample_rate_hz=RATE_HZ, **options):
    return list(Decoder(sample_rate_hz, **options).decode([samples.astype(np.complex64)]))


def story(frames):
    return [(frame.kind, frame.epc or frame.fields.get("rn16")) for frame in frames]


ONE_READ = [("query", None), ("rn16", "5AC3"), ("ack", "5AC3"), ("epc", EPC)]


@pytest.mark.parametrize("encoding", range(4))
@pytest.mark.parametrize("trext", [0, 1])
@pytest.mark.parametrize(
    ("tari_s", "link_hz", "dr", "sample_rate_hz", "clock_error"),
    [
        (25e-6, 40e3, 0, 400e3, 0.04),
        (12.5e-6, 160e3, 0, 2e6, 0.22),
        (18.75e-6, 256e3, 1, 2e6, -0.22),
        (6.25e-6, 640e3, 1, 4e6, -0.15),
        (25e-6, 40e3, 0, 25e6, 0.0),
        (25e-6, 160e3, 0, 2e6, 0.0),  # TRcal is shorter than Gen2 allows
        (6.25e-6, 40e3, 0, 2e6, 0.0),  # and longer
    ],
)
def test_a_read_decodes_on_every_link(
    encoding, trext, tari_s, link_hz, dr, sample_rate_hz, clock_error
):
    waveform = start(tari_s, link_hz, amplitude=0.3j)
    tag = Backscatter(0.04j, clock_error, clock_drift=0.025)
    waveform.exchange(Query(dr=dr, encoding=encoding, trext=trext), 0x5AC3, EPC, tag)
    frames = decode(received(waveform, 1e-6, sample_rate_hz), sample_rate_hz)
    assert story(frames) == ONE_READ
    assert frames[0].tari_s == pytest.approx(tari_s, rel=0.1)
    assert frames[-1].probe.rate.link_frequency_hz == pytest.approx(
        link_hz * (1.0125 + clock_error), rel=0.01
    )


@pytest.mark.parametrize("encoding", range(4))
@pytest.mark.parametrize("trext", [0, 1])
@pytest.mark.parametrize("has_query", [False, True])
def test_the_link_is_found_when_no_query_tells_it(encoding, trext, has_query):
    waveform = start()
    if has_query:
        waveform.empty_slot(Query(encoding=3 - encoding))
    waveform.command(commands.ack(1))
    waveform.reply(replies.epc_reply(EPC), Query(encoding=encoding, trext=trext), TAG)
    waveform.carrier(1e-3)
    last = decode(received(waveform))[-1]
    assert (last.epc, last.probe.rate.encoding) == (EPC, encoding)


def test_access_commands_and_epcs_of_other_lengths_decode():
    waveform, query = start(), Query(encoding=2)
    epcs = ["ABCD" * 31, "1234", EPC]
    waveform.command(commands.select("1010"))
    waveform.carrier(200e-6)
    for epc in epcs:
        waveform.exchange(query, 1, epc, TAG)
    waveform.command(commands.req_rn(1))
    waveform.reply(replies.handle_reply(0xCAFE), query, TAG)
    waveform.command(commands.read(2, 0, 2, 0xCAFE))
    waveform.reply(replies.read_reply("E2801105", 0xCAFE), query, TAG)
    frames = decode(received(waveform))
    assert [frame.epc for frame in frames if frame.epc] == epcs
    assert frames[0].kind == "select"
    assert [frame.kind for frame in frames[-4:]] == ["req_rn", "handle", "read", "data"]
    assert (frames[-1].crc_ok, frames[-1].fields["data"]) == (True, "E2801105")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x * np.exp(2j * np.pi * 17e3 / RATE_HZ * np.arange(len(x))),
        lambda x: np.abs(x),
        lambda x: x * 3e4,
        lambda x: x * 1e-6,
        lambda x: x * np.linspace(1.0, 0.9, len(x)),
        lambda x: signal.lfilter(np.ones(6) / 6, 1, x),
        lambda x: x + 0.15,
        lambda x: x * (1 + 0.25 * np.exp(2j * np.pi * 3e3 / RATE_HZ * np.arange(len(x)))),
    ],
    ids=["offset", "magnitudes", "large", "small", "droop", "matched filter", "leak", "beat"],
)
def test_a_receivers_faults_do_no_harm(spoil):
    waveform = start()
    waveform.exchange(Query(), 0x5AC3, EPC, TAG)
    assert story(decode(spoil(received(waveform)))) == ONE_READ


def test_a_noiseless_waveform_decodes():
    waveform = start()
    waveform.exchange(Query(encoding=1), 0x5AC3, EPC, TAG)
    waveform.command(commands.ack(0))
    waveform.carrier(20e-3)
    assert story(decode(waveform.samples(RATE_HZ))) == [*ONE_READ, ("ack", "0000")]


def test_the_carrier_may_change_strength_and_go_off():
    waveform = start()
    for amplitude in 1.0, 0.05, 0.7:
        waveform.silence(1e-3)
        waveform.amplitude = amplitude
        waveform.carrier(1.5e-3)
        waveform.exchange(Query(), 0x5AC3, EPC, TAG)
    assert story(decode(received(waveform, 1e-8))) == ONE_READ * 3


@pytest.mark.parametrize("block", [97, 1000, 4096])
def test_blocks_of_any_size_give_the_same_frames(block):
    waveform = start()
    for encoding in range(4):
        waveform.empty_slot(Query(encoding=encoding))
        waveform.exchange(Query(encoding=encoding), 0x5AC3, EPC, TAG)
    samples = received(waveform)
    pieces = list(Decoder(RATE_HZ).decode(np.split(samples, range(block, len(samples), block))))
    assert story(pieces) == [("query", None), *ONE_READ] * 4
    assert [f.start_s for f in pieces] == pytest.approx(
        [f.start_s for f in decode(samples)], abs=1e-6
    )


@pytest.mark.parametrize("smoothing", [1, 5, 30])
def test_noise_holds_no_frame(smoothing):
    noise = add_noise(np.zeros(2_000_000, np.complex64), 1.0, np.random.default_rng(smoothing))
    assert decode(signal.lfilter(np.ones(smoothing), 1, noise), 400e3) == []


@pytest.mark.parametrize("encoding", range(4))
@pytest.mark.parametrize("tone", [0.0, 0.05])
def test_no_reply_is_invented_from_silence_or_from_a_tone(encoding, tone):
    waveform = start()
    for _ in range(60):
        waveform.empty_slot(Query(encoding=encoding))
        waveform.carrier(250e-6 * 2**encoding)
        waveform.command(commands.ack(0))
        waveform.carrier(1e-3 * 2**encoding)
    samples = received(waveform, 1e-4)
    samples *= 1 + tone * np.sin(2 * np.pi * 160e3 / RATE_HZ * np.arange(len(samples)))
    assert [frame.kind for frame in decode(samples)] == ["query", "ack"] * 60


def test_a_damaged_epc_is_reported_without_its_value():
    waveform, bits = start(), replies.epc_reply(EPC)
    waveform.command(commands.ack(0))
    waveform.reply(bits, Query(), TAG)
    waveform.command(commands.ack(0))
    waveform.reply(bits[:40] + "111" + bits[43:].replace("1", "0", 1), Query(), TAG)
    last = decode(received(waveform))[-1]
    assert (last.kind, last.crc_ok, last.epc) == ("epc", False, None)


def test_a_tag_that_dies_within_its_reply_gives_no_frame():
    waveform = start()
    waveform.empty_slot(Query())
    waveform.command(commands.query_rep())
    waveform.reply("10110010", Query(), TAG)
    waveform.carrier(1e-3)
    assert [frame.kind for frame in decode(received(waveform))] == ["query", "query_rep"]


@pytest.mark.parametrize("encoding", range(4))
def test_the_error_rate_is_within_1_5_db_of_theory(encoding):
    eb_n0_db = signals_error_rate.needed_db(encoding, 2e-3) + 1.0
    error_rate, _ = signals_error_rate.measure(encoding, eb_n0_db, replies=600)
    assert 0.0 < eb_n0_db - signals_error_rate.needed_db(encoding, error_rate) < 1.5


@pytest.mark.parametrize("encoding", range(4))
def test_a_probe_measures_the_channel(encoding):
    waveform, gain, noise = Waveform(12.5e-6, 160e3), 0.02 * np.exp(0.7j), 1e-5
    waveform.silence(1e-3)
    waveform.carrier(30e-3)
    waveform.exchange(Query(encoding=encoding), 1, EPC, Backscatter(gain))
    _, first, _, second = decode(received(waveform, noise, 8e6), 8e6, responses=True)
    assert first.probe.power_up_s == pytest.approx(first.start_s - 1e-3, abs=20e-6)
    assert second.probe.power_up_s is None
    assert second.probe.rssi_db == pytest.approx(20 * np.log10(abs(gain)), abs=0.5)
    assert second.probe.noise_db == pytest.approx(10 * np.log10(noise * 320e3 / 8e6), abs=3.0)
    assert second.probe.phase_rad == pytest.approx(0.7, abs=0.05)
    assert second.probe.response.shape == RESPONSE_SHAPE
    assert np.median(second.probe.response) == pytest.approx(abs(gain), rel=0.1)


def test_the_response_shows_a_narrow_channel():
    waveform = start()
    waveform.exchange(Query(), 1, EPC, TAG)
    narrowed = signal.lfilter(np.ones(6) / 6, 1, received(waveform, 1e-8))
    response = decode(narrowed, responses=True)[-1].probe.response.mean(axis=0)
    expected = np.abs(signal.freqz(np.ones(6) / 6, worN=[70e3, 158e3], fs=RATE_HZ)[1]) * abs(
        TAG.gain
    )
    assert response[[8, 18]] == pytest.approx(expected, rel=0.1)


def test_memory_does_not_grow_with_the_recording():
    waveform = start()
    waveform.exchange(Query(), 1, EPC, TAG)
    waveform.command(commands.ack(0))
    opening, carrier = received(waveform), np.ones(2**16, np.complex64)
    decode(opening)
    tracemalloc.start()
    frames = list(Decoder(RATE_HZ).decode([opening, *[carrier] * 200]))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(frames) == 5
    assert peak_bytes < carrier.nbytes * 20
