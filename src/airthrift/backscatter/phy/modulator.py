"""What a reader's receiver sees: its own carrier, keyed by PIE, plus the tag's reflection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Floats
from airthrift.backscatter.gen2 import timing
from airthrift.backscatter.gen2.bits import field
from airthrift.backscatter.gen2.commands import Query, ack
from airthrift.backscatter.gen2.replies import epc_reply
from airthrift.backscatter.phy.line_codes import reply_chips, to_array

Samples = NDArray[np.complex64]


@dataclass(frozen=True)
class Backscatter:
    """A tag at the receiver.

    ``gain`` is half the step between its two states, as a share of the carrier. Its clock starts
    ``clock_error`` too fast, and gains ``clock_drift`` more by the end of each reply.
    """

    gain: complex = 0.05
    clock_error: float = 0.0
    clock_drift: float = 0.0


class Waveform:
    """Frames laid end to end on a carrier of ``amplitude``, which may change between them."""

    def __init__(self, tari_s: float, link_hz: float, amplitude: complex = 1.0) -> None:
        self.tari_s = tari_s
        self.link_hz = link_hz
        self.amplitude = amplitude
        self.duration_s = 0.0
        self._lengths_s: list[Floats] = []
        self._levels: list[NDArray[np.complex128]] = []

    def carrier(self, duration_s: float) -> None:
        """Unmodulated carrier."""
        self._append(np.array([duration_s]), np.ones(1))

    def silence(self, duration_s: float) -> None:
        """No carrier."""
        self._append(np.array([duration_s]), np.zeros(1))

    def command(self, bits: str, divide_ratio: float | None = None, depth: float = 0.9) -> None:
        """Pulse-interval encoding. With a Query's ``divide_ratio``, the preamble carries TRcal."""
        opening_s = [self.tari_s, timing.rtcal_s(self.tari_s)]
        opening_s += [] if divide_ratio is None else [divide_ratio / self.link_hz]
        data_s = np.where(to_array(bits), timing.DATA1_TARI, 1.0) * self.tari_s
        symbols_s = np.concatenate([opening_s, data_s])
        lengths_s = np.full(2 * len(symbols_s) + 1, self.tari_s / 2)
        lengths_s[0] = timing.DELIMITER_S
        lengths_s[1::2] = symbols_s - self.tari_s / 2
        self._append(lengths_s, np.resize([1.0 - depth, 1.0], len(lengths_s)))

    def reply(self, bits: str, query: Query, tag: Backscatter) -> None:
        """T1, the tag's reply in the encoding that ``query`` asked for, and T2."""
        link_hz = self.link_hz * (1.0 + tag.clock_error)
        pilot_symbols = timing.pilot_symbols(query.cycles, bool(query.trext))
        chips = reply_chips(to_array(bits), query.cycles, pilot_symbols)
        speeds = np.linspace(1.0, 1.0 + tag.clock_drift, len(chips))
        self.carrier(timing.tag_turnaround_s(self.tari_s, link_hz))
        self._append(0.5 / (link_hz * speeds), 1.0 + tag.gain * (chips + 1.0))
        self.carrier(timing.reader_turnaround_s(link_hz))

    def empty_slot(self, query: Query) -> None:
        """A Query that no tag answers."""
        self.command(query.bits, query.divide_ratio)
        self.carrier(2.0 * timing.tag_turnaround_s(self.tari_s, self.link_hz))

    def exchange(self, query: Query, rn16: int, epc: str, tag: Backscatter) -> None:
        """One whole read: Query, RN16, ACK and EPC."""
        self.command(query.bits, query.divide_ratio)
        self.reply(field(rn16, 16), query, tag)
        self.command(ack(rn16))
        self.reply(epc_reply(epc), query, tag)

    def samples(self, sample_rate_hz: float) -> Samples:
        """Each sample is the mean over its period, so edges between samples keep their time."""
        lengths = np.concatenate([np.zeros(1), *self._lengths_s]) * sample_rate_hz
        area = np.cumsum(lengths * np.concatenate([np.zeros(1), *self._levels]))
        instants = np.arange(int(self.duration_s * sample_rate_hz) + 1)
        return np.asarray(np.diff(np.interp(instants, np.cumsum(lengths), area)), np.complex64)

    def _append(self, lengths_s: Floats, levels: NDArray[np.inexact]) -> None:
        self._lengths_s.append(lengths_s)
        self._levels.append(levels.astype(np.complex128) * self.amplitude)
        self.duration_s += float(lengths_s.sum())


def add_noise(samples: Samples, power: float, random: np.random.Generator) -> Samples:
    """Add circular white Gaussian noise of ``power`` a sample."""
    noise = random.standard_normal(2 * len(samples), np.float32).view(np.complex64)
    noisy: Samples = samples + noise * np.float32(np.sqrt(power / 2.0))
    return noisy
