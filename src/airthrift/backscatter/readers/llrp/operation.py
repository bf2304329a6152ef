"""One run of a ROSpec in the emulator: its end, the reads that count, and their reports."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from llrpkit.protocol import BitStr, enums, messages, params

from airthrift.backscatter.link import Observation
from airthrift.backscatter.readers.llrp.specs import antenna_specs, duration_ms

TAG_ANTENNA = 1

_SILENCE_S = (0.0, 1.0, 2.0, 2.0)
"""How long a tag that has been read stays out of later rounds, by session."""

_MAX_SEEN_COUNT = 0xFFFF


@dataclass
class _Sightings:
    count: int
    rssi_dbm: float
    first_us: int
    last_us: int


class Operation:
    """An active ROSpec. Its antenna specs run as one, on the first one's stop trigger."""

    def __init__(self, spec: params.ROSpec, reporting: params.ROReportSpec, now_s: float) -> None:
        self.spec = spec
        self.reporting = spec.ro_report_spec or reporting
        part = antenna_specs(spec)[0]
        self.reaches_tags = any({0, TAG_ANTENNA} & set(p.antenna_ids) for p in antenna_specs(spec))
        stop, self._enough = part.ai_spec_stop_trigger, math.inf
        limits_ms = [duration_ms(spec)]
        if stop.ai_spec_stop_trigger_type == enums.AISpecStopTriggerType.Duration:
            limits_ms.append(stop.duration_trigger)
        elif stop.tag_observation_trigger:
            limits_ms.append(stop.tag_observation_trigger.timeout or None)
            self._enough = stop.tag_observation_trigger.number_of_tags or math.inf
        limit_ms = min((limit for limit in limits_ms if limit is not None), default=math.inf)
        self.ends_s = now_s + max(limit_ms, 1) / 1e3
        self._unreported: dict[str, _Sightings] = {}
        self._reads = 0

    def record(
        self,
        seen: Observation,
        now_s: float,
        session: int,
        silent_until_s: dict[tuple[int, str], float],
    ) -> Iterator[messages.RO_ACCESS_REPORT]:
        """Take the reads of a slice of time, and yield the reports that they trigger."""
        stamp_us = time.time_ns() // 1000
        every = self.reporting.n if self.reporting.ro_report_trigger else 0
        for epc, count in seen.reads.items():
            if _SILENCE_S[session]:
                if now_s < silent_until_s.get((session, epc), -math.inf):
                    continue
                count, silent_until_s[session, epc] = 1, now_s + _SILENCE_S[session]
            for _ in range(count):
                tag = self._unreported.setdefault(epc, _Sightings(0, -math.inf, stamp_us, 0))
                tag.count, tag.last_us = tag.count + 1, stamp_us
                tag.rssi_dbm = max(tag.rssi_dbm, seen.rssi_dbm[epc])
                self._reads += 1
                if every and self._reads % every == 0:
                    yield self.report()
        if self._reads >= self._enough:
            self.ends_s = now_s

    @property
    def owes_report(self) -> bool:
        """Whether ending now must send a report."""
        return bool(self._unreported and self.reporting.ro_report_trigger)

    def report(self) -> messages.RO_ACCESS_REPORT:
        tags = [self._describe(epc, sightings) for epc, sightings in self._unreported.items()]
        self._unreported.clear()
        return messages.RO_ACCESS_REPORT(tag_report_datas=tags)

    def _describe(self, epc: str, seen: _Sightings) -> params.TagReportData:
        wanted, code = self.reporting.tag_report_content_selector, bytes.fromhex(epc)
        tag = params.TagReportData(
            epc_parameter=params.EPC_96(epc=code)
            if len(code) == 12
            else params.EPCData(epc=BitStr.from_bytes(code))
        )
        if wanted.enable_ro_spec_id:
            tag.ro_spec_id = params.ROSpecID(ro_spec_id=self.spec.ro_spec_id)
        if wanted.enable_antenna_id:
            tag.antenna_id = params.AntennaID(antenna_id=TAG_ANTENNA)
        if wanted.enable_peak_rssi:
            tag.peak_rssi = params.PeakRSSI(peak_rssi=min(max(round(seen.rssi_dbm), -128), 127))
        if wanted.enable_channel_index:
            tag.channel_index = params.ChannelIndex(channel_index=1)
        if wanted.enable_first_seen_timestamp:
            tag.first_seen_timestamp_utc = params.FirstSeenTimestampUTC(microseconds=seen.first_us)
        if wanted.enable_last_seen_timestamp:
            tag.last_seen_timestamp_utc = params.LastSeenTimestampUTC(microseconds=seen.last_us)
        if wanted.enable_tag_seen_count:
            tag.tag_seen_count = params.TagSeenCount(tag_count=min(seen.count, _MAX_SEEN_COUNT))
        return tag
