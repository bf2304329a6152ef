"""Decoding speed, from Python and from the command line.

Run with ``python -m benchmarks.signals_speed``.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from airthrift.backscatter.formats.recordings import BLOCK_SAMPLES, open_recording
from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.link import ENCODINGS
from airthrift.backscatter.phy.decoder import Decoder
from airthrift.backscatter.phy.modulator import Backscatter, Samples, Waveform, add_noise
from benchmarks.harness import FIELD_DATA, print_table, run_command

LINKS = [
    (0, 25e-6, 40e3, 2e6),
    (1, 12.5e-6, 160e3, 2e6),
    (2, 18.75e-6, 256e3, 4e6),
    (3, 12.5e-6, 160e3, 2e6),
    (0, 6.25e-6, 640e3, 10e6),
]
RECORDINGS = {
    "tudelft_wisp_envelope.txt": 10e6,
    "usrp_query_miller2_rn16.mat": 800e3,
    "usrp_miller2_matched_filter.cf32": 400e3,
}


def inventory(encoding: int, tari_s: float, link_hz: float, sample_rate_hz: float) -> Samples:
    """Two million samples of back-to-back reads of eight tags, each with a clock of its own."""
    random = np.random.default_rng(0)
    query = Query(dr=int(link_hz > 200e3), encoding=encoding)
    tags = [Backscatter(0.03 * 1j**tag, random.uniform(-0.03, 0.03)) for tag in range(8)]
    waveform = Waveform(tari_s, link_hz)
    waveform.carrier(1e-3)
    while waveform.duration_s * sample_rate_hz < 2e6:
        tag = tags[random.integers(8)]
        waveform.exchange(query, int(random.integers(2**16)), random.bytes(12).hex(), tag)
    return add_noise(waveform.samples(sample_rate_hz), 1e-4, random)


def _row(name: str, samples: Samples, sample_rate_hz: float) -> list[object]:
    blocks = np.array_split(samples, len(samples) // BLOCK_SAMPLES + 1)
    times_s = []
    for _ in range(7):
        started = time.perf_counter()
        frames = list(Decoder(sample_rate_hz).decode(blocks))
        times_s.append(time.perf_counter() - started)
    rate = len(samples) / min(times_s)
    figures = f"{rate / 1e6:.0f}", f"{rate / sample_rate_hz:.1f}x"
    return [name, f"{sample_rate_hz / 1e6:g}", len(frames), *figures]


def _rows():
    """The real recordings are short, so each is repeated to about two million samples."""
    for link in LINKS:
        yield _row(f"{ENCODINGS[link[0]]}, {link[2] / 1e3:g} kHz", inventory(*link), link[3])
    for name, sample_rate_hz in RECORDINGS.items():
        if (path := FIELD_DATA / "gen2" / name).exists():
            samples = np.concatenate(list(open_recording(path, sample_rate_hz).blocks()))
            yield _row(name, np.tile(samples, 2_000_000 // len(samples)), sample_rate_hz)


def _command_rows(path: Path):
    samples = inventory(*LINKS[0])
    for copies in 1, 100:
        with path.open("wb") as file:
            for _ in range(copies):
                samples.tofile(file)
        run = run_command("backscatter", "decode", path, "--sample-rate", 2e6, "--json")
        millions = copies * len(samples) / 1e6
        yield (
            f"{millions:.0f}",
            f"{run.wall_s:.2f}",
            f"{millions / run.wall_s:.0f}",
            f"{run.peak_mb:.0f}",
        )


if __name__ == "__main__":
    print_table(["signal", "recorded at, MS/s", "frames", "decoded at, MS/s", "real time"], _rows())
    with tempfile.TemporaryDirectory() as folder:
        titles = ["million samples", "whole command, s", "MS/s", "peak memory, MB"]
        print_table(titles, _command_rows(Path(folder) / "inventory.cf32"))
