"""Samples in, frames out, a block at a time and in bounded memory."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from airthrift.arrays import Complexes
from airthrift.backscatter.gen2.commands import Command, Query, parse_command
from airthrift.backscatter.gen2.replies import MAX_EPC_REPLY_BITS, expected_reply
from airthrift.backscatter.link import Rate
from airthrift.backscatter.phy.bursts import Burst, find_bursts
from airthrift.backscatter.phy.envelope import RISE, DipFinder
from airthrift.backscatter.phy.frames import Frame, Probe
from airthrift.backscatter.phy.integration import running_sums
from airthrift.backscatter.phy.modulator import Samples
from airthrift.backscatter.phy.probe import channel_response
from airthrift.backscatter.phy.receiver import Heard, Receiver
from airthrift.checks import require_within
from airthrift.radio.units import to_db

MIN_SAMPLE_RATE_HZ = 1e4
MAX_SAMPLE_RATE_HZ = 2e8

_MAX_COMMAND_DIPS = 4400
"""A BlockWrite of 255 words."""

_MAX_RTCAL_SAMPLES = 20_000
_SYMBOL_TRCALS = 1.33
"""The slowest symbol: Miller 8 on a slow clock. Gen2's longest TRcal is 3 RTcal."""

_FRAMING_SYMBOLS = 30
_ROTATION_BLOCK_S = 8e-6


class Decoder:
    """Finds the commands in a stream of samples, and the replies that follow them.

    ``unreadable`` counts the bursts that had a command's framing but spelled none.
    """

    def __init__(self, sample_rate_hz: float, responses: bool = False) -> None:
        require_within("the sample rate", sample_rate_hz, MIN_SAMPLE_RATE_HZ, MAX_SAMPLE_RATE_HZ)
        self.sample_rate_hz = sample_rate_hz
        self.responses = responses
        self.position = 0
        self.unreadable = 0
        self._finder = DipFinder(sample_rate_hz)
        self._receiver = Receiver()
        self._rotation_block = max(4, round(_ROTATION_BLOCK_S * sample_rate_hz))
        self._samples = np.empty(0, np.complex64)
        self._dips = np.empty((0, 4))
        self._done_until = -math.inf
        self._query_bits, self._trcal = "", 0.0
        self._answered_carrier = float(self._finder.widest)

    def decode(self, blocks: Iterable[Samples]) -> Iterator[Frame]:
        """Every frame of a whole recording."""
        for block in blocks:
            yield from self.feed(block)
        yield from self.flush()

    def feed(self, samples: Samples) -> list[Frame]:
        """The frames that these finite samples complete. A command waits for its reply."""
        self._samples = np.concatenate([self._samples, samples])
        self._dips = np.concatenate([self._dips, self._finder.feed(samples)])
        self.position += len(samples)
        return self._drain(final=False)

    def flush(self) -> list[Frame]:
        """The frames that were waiting for more samples, when none will come."""
        return self._drain(final=True)

    def _drain(self, final: bool) -> list[Frame]:
        frames, keep_from = [], float(self.position)
        for burst in find_bursts(self._dips):
            if burst.start < self._done_until or burst.rtcal > _MAX_RTCAL_SAMPLES:
                continue
            command = parse_command(burst.bits)
            expected = expected_reply(command) if command else None
            symbol = _SYMBOL_TRCALS * max(3.0 * burst.rtcal, burst.trcal, self._trcal)
            until = min(burst.quiet_until, burst.end + _wait_symbols(expected) * symbol)
            if until > self.position and not final:
                keep_from = burst.end
                break
            self._done_until = burst.end
            if command is None or (command.kind == "query") != (burst.trcal > 0):
                self.unreadable += 1
                continue
            frames.append(self._command(burst, command))
            if expected and (reply := self._reply(burst, *expected, min(until, self.position))):
                frames.append(reply)
        self._forget(keep_from)
        return frames

    def _command(self, burst: Burst, command: Command) -> Frame:
        if command.kind == "query" and command.crc_ok and self._is_new_query(burst):
            self._query_bits, self._trcal = burst.bits, burst.trcal
            self._receiver.announce(Query.from_fields(command.fields), burst.trcal)
        sample_s = 1.0 / self.sample_rate_hz
        return Frame(
            command.kind,
            burst.start * sample_s,
            burst.end * sample_s,
            burst.bits,
            command.crc_ok,
            command.fields,
            tari_s=burst.tari * sample_s,
            data_start_s=burst.data_start * sample_s,
        )

    def _is_new_query(self, burst: Burst) -> bool:
        return burst.bits != self._query_bits or abs(burst.trcal / self._trcal - 1.0) > 0.01

    def _reply(self, burst: Burst, kind: str, count: int, until: float) -> Frame | None:
        # The shortest reply, an RN16 at the highest link frequency, takes an RTcal after T1.
        if until - burst.end < 1.5 * burst.rtcal:
            return None
        first, base = math.ceil(burst.end), self.position - len(self._samples)
        sums = running_sums(self._samples[first - base : int(until) - base], self._rotation_block)
        heard = self._receiver.receive(sums, kind, count, burst.rtcal)
        if heard is None:
            return None
        reply, reception = heard.reply, heard.reception
        start_s = (first + heard.start) / self.sample_rate_hz
        end_s = (first + float(reception.edges[-1])) / self.sample_rate_hz
        probe = self._probe(sums, heard, start_s, burst.carrier_on)
        return Frame(
            kind, start_s, end_s, reception.bits, reply.crc_ok, reply.fields, reply.epc, probe
        )

    def _probe(self, sums: Complexes, heard: Heard, start_s: float, carrier_on: float) -> Probe:
        reception, power_up_s = heard.reception, None
        if carrier_on > self._answered_carrier:
            power_up_s = start_s - carrier_on / self.sample_rate_hz
            self._answered_carrier = carrier_on
        return Probe(
            Rate(reception.cycles.bit_length() - 1, self.sample_rate_hz / heard.link.chip / 2),
            to_db(reception.power),
            to_db(reception.noise),
            reception.phase_rad,
            power_up_s,
            channel_response(sums, reception) if self.responses else None,
        )

    def _forget(self, keep_from: float) -> None:
        """Keep the dips of an unfinished command, and the samples that its reply may lie in."""
        finished = int(np.searchsorted(self._dips[:, RISE], self._done_until))
        self._dips = self._dips[max(finished, len(self._dips) - _MAX_COMMAND_DIPS, 0) :].copy()
        kept = self.position - int(keep_from) + 2 * self._finder.widest
        self._samples = self._samples[-kept:]


def _wait_symbols(expected: tuple[str, int] | None) -> int:
    """How long to wait after a command, to hear its reply and to be sure that it has ended."""
    if expected is None:
        return 1
    kind, bits = expected
    return _FRAMING_SYMBOLS + (MAX_EPC_REPLY_BITS if kind == "epc" else bits)
