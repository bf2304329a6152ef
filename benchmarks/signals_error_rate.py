"""Bit error rate of the Gen2 decoder against theory, on simulated white noise.

The decoder gets whole recordings and knows only the sample rate. Each tag has a random phase, a
clock that is off by up to 10% and drifts by up to 1% within a reply. Run with
``python -m benchmarks.signals_error_rate``.
"""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.stats import norm

from airthrift.backscatter.gen2.commands import Query, ack
from airthrift.backscatter.gen2.replies import epc_reply
from airthrift.backscatter.link import ENCODINGS
from airthrift.backscatter.phy.decoder import Decoder
from airthrift.backscatter.phy.modulator import Backscatter, Waveform, add_noise
from benchmarks.harness import print_table

SAMPLE_RATE_HZ = 2e6
LINK_HZ = 160e3
AMPLITUDE = 0.02


def theory(encoding: int, eb_n0_db: float) -> float:
    """The error rate of a coherent receiver with perfect timing.

    FM0's is exact. Miller's is a lower bound: it grants the receiver all other bits, after which
    a bit's two values differ in one half-symbol as often as in two.
    """
    eb_n0 = 10 ** (eb_n0_db / 10)
    antipodal = norm.sf(math.sqrt(2 * eb_n0))
    if encoding == 0:
        return 2 * antipodal * (1 - antipodal)
    return (norm.sf(math.sqrt(eb_n0)) + antipodal) / 2


def needed_db(encoding: int, error_rate: float) -> float:
    """The Eb/N0 at which theory reaches ``error_rate``."""
    return brentq(lambda eb_n0_db: theory(encoding, eb_n0_db) - error_rate, -20, 20)


def measure(encoding: int, eb_n0_db: float, replies: int, seed: int = 0) -> tuple[float, int]:
    """The error rate and the replies lost. Half the bits of a lost reply count as wrong."""
    random = np.random.default_rng(seed)
    query, decoder = Query(encoding=encoding), Decoder(SAMPLE_RATE_HZ)
    samples_a_bit = query.cycles * SAMPLE_RATE_HZ / LINK_HZ
    errors, lost = 0.0, 0
    for _ in range(replies):
        gain = AMPLITUDE * np.exp(2j * np.pi * random.random())
        tag = Backscatter(gain, random.uniform(-0.1, 0.1), random.uniform(-0.01, 0.01))
        sent = epc_reply(random.bytes(12).hex())
        waveform = Waveform(12.5e-6, LINK_HZ)
        waveform.carrier(random.uniform(100e-6, 110e-6))
        waveform.empty_slot(query)
        waveform.command(ack(0))
        waveform.reply(sent, query, tag)
        speed = 1 + tag.clock_error + tag.clock_drift / 2
        noise = AMPLITUDE**2 * samples_a_bit / speed / 10 ** (eb_n0_db / 10)
        samples = add_noise(waveform.samples(SAMPLE_RATE_HZ), noise, random)
        heard = [frame.bits for frame in decoder.decode([samples]) if frame.kind == "epc"]
        if heard and len(heard[0]) == len(sent):
            errors += sum(a != b for a, b in zip(heard[0], sent, strict=True))
        else:
            errors, lost = errors + len(sent) / 2, lost + 1
    return errors / replies / len(sent), lost


def _row(encoding: int, target: float, replies: int) -> list[object]:
    eb_n0_db = needed_db(encoding, target) + 1.0
    error_rate, lost = measure(encoding, eb_n0_db, replies)
    gap_db = eb_n0_db - needed_db(encoding, error_rate)
    ideal = theory(encoding, eb_n0_db)
    figures = f"{eb_n0_db:.1f}", f"{ideal:.1e}", f"{error_rate:.1e}", f"{lost} of {replies}"
    return [ENCODINGS[encoding], *figures, f"{gap_db:.2f}"]


if __name__ == "__main__":
    points = [(1e-2, 1000), (1e-3, 4000), (1e-4, 12000)]
    print_table(
        ["encoding", "Eb/N0, dB", "theory", "measured", "replies lost", "gap, dB"],
        (_row(encoding, *point) for encoding in range(4) for point in points),
    )
