"""What the decoder reports."""

import math
from dataclasses import dataclass

from airthrift.arrays import Floats
from airthrift.backscatter.gen2.commands import Fields
from airthrift.backscatter.gen2.sensor_profile import parse_sensor_packet
from airthrift.backscatter.link import ENCODINGS, Rate


@dataclass(frozen=True, slots=True)
class Probe:
    """What a reply shows of the channel. Levels are in dB over a sample of magnitude 1.

    ``rssi_db`` is the power of the tag's modulation, and ``noise_db`` that of the rest in a band
    of twice the link frequency. ``power_up_s`` is the time since the carrier came on, for the
    first reply after it did. ``response`` is there only if the decoder was asked for it.
    """

    rate: Rate
    rssi_db: float
    noise_db: float
    phase_rad: float
    power_up_s: float | None
    response: Floats | None

    @property
    def link(self) -> str:
        return f"{ENCODINGS[self.rate.encoding]} {self.rate.link_frequency_hz / 1e3:.1f} kHz"

    def to_json(self) -> dict[str, object]:
        response = {} if self.response is None else {"response": self.response.tolist()}
        return {
            "encoding": ENCODINGS[self.rate.encoding],
            "link_frequency_hz": self.rate.link_frequency_hz,
            "rssi_db": self.rssi_db,
            "noise_db": self.noise_db,
            "phase_rad": self.phase_rad,
            "power_up_s": self.power_up_s,
            **response,
        }


@dataclass(frozen=True, slots=True)
class Frame:
    """A command, or a reply if it has a ``probe``.

    ``crc_ok`` is None for the kinds with no checksum, and ``epc`` is set only if it is True.
    """

    kind: str
    start_s: float
    end_s: float
    bits: str
    crc_ok: bool | None
    fields: Fields
    epc: str | None = None
    probe: Probe | None = None
    tari_s: float = math.nan
    data_start_s: float = math.nan

    @property
    def verdict(self) -> str:
        return {True: "ok", False: "failed", None: ""}[self.crc_ok]

    @property
    def summary(self) -> str:
        fields = {"epc": self.epc} if self.epc else {}
        return " ".join(f"{name}={value}" for name, value in {**fields, **self.fields}.items())

    def bit_centres_s(self) -> list[float]:
        """When each bit was sent, counted back from the end. A reply ends in a dummy bit."""
        if self.probe:
            symbol_s = 1.0 / self.probe.rate.bits_per_s
            lengths_s, end_s = dict.fromkeys("01", symbol_s), self.end_s - symbol_s
        else:
            ones_s = self.end_s - self.data_start_s - self.bits.count("0") * self.tari_s
            one_s = ones_s / max(self.bits.count("1"), 1)
            lengths_s, end_s = {"0": self.tari_s, "1": one_s}, self.end_s
        centres_s = []
        for bit in reversed(self.bits):
            centres_s.append(end_s - lengths_s[bit] / 2.0)
            end_s -= lengths_s[bit]
        return centres_s[::-1]

    def to_json(self) -> dict[str, object]:
        facts: dict[str, object] = {
            "kind": self.kind,
            "crc_ok": self.crc_ok,
            "epc": self.epc,
            "start_s": self.start_s,
            "end_s": self.end_s,
            "bits": self.bits,
            **self.fields,
        }
        if self.epc and (packet := parse_sensor_packet(self.epc)):
            facts["sensor"] = {"tag": packet.tag, "sequence": packet.sequence, "data": packet.data}
        return facts | (self.probe.to_json() if self.probe else {"tari_s": self.tari_s})
