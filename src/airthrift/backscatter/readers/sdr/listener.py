"""Decoded frames as reads and as the paper's probe."""

import math
from collections.abc import Iterable

from airthrift.backscatter.gen2.sensor_profile import parse_sensor_packet
from airthrift.backscatter.link import Channel
from airthrift.backscatter.phy.frames import Frame, Probe
from airthrift.backscatter.readers.tally import Tally
from airthrift.radio.units import amplitude_from_db


class Listener:
    """Sums up the frames of one interval. ``offset_db`` turns the receiver's dB into dBm."""

    def __init__(self, offset_db: float) -> None:
        self.tally = Tally()
        self._offset_db = offset_db
        self._last_sequence: dict[int, int] = {}
        self.begin()

    def begin(self) -> None:
        self.commands = 0
        self.encoding: int | None = None
        self._acknowledged = 0
        self._probes: list[Probe] = []
        self._power_up_s = math.nan

    @property
    def has_read(self) -> bool:
        return bool(self._probes)

    def hear(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            if frame.probe is None:
                self.commands += 1
                self._acknowledged += frame.kind == "ack"
                if frame.kind == "query" and frame.crc_ok:
                    self.encoding = int(frame.fields["encoding"])
                continue
            if frame.probe.power_up_s is not None:
                self._power_up_s = frame.probe.power_up_s
            if frame.epc is not None:
                self._probes.append(frame.probe)
                self._count(frame.epc, frame.probe.rssi_db + self._offset_db)

    def channel(self) -> Channel:
        loss = 1.0 - len(self._probes) / self._acknowledged if self._acknowledged else math.nan
        if not self._probes:
            return Channel(power_up_s=self._power_up_s, loss=loss)
        last = self._probes[-1]
        noise_db = sum(probe.noise_db for probe in self._probes) / len(self._probes)
        return Channel(
            noise_dbm=noise_db + self._offset_db,
            power_up_s=self._power_up_s,
            response=None
            if last.response is None
            else last.response * amplitude_from_db(self._offset_db),
            loss=max(loss, 0.0),
            phase_rad=last.phase_rad,
        )

    def _count(self, epc: str, rssi_dbm: float) -> None:
        """A sensor tag's EPC changes with its data, and a datum sent again is no new read."""
        if packet := parse_sensor_packet(epc):
            if self._last_sequence.get(packet.tag) == packet.sequence:
                return
            self._last_sequence[packet.tag], epc = packet.sequence, packet.identity
        self.tally.add(epc, 1, rssi_dbm)
