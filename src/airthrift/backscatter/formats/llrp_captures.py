"""Tag reads from saved LLRP traffic: a byte stream, one report's body, or a pcap or pcapng file."""

import io
import math
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from llrpkit.protocol import LLRPMessage, messages

from airthrift.backscatter.formats.llrp_messages import (
    DamagedMessage,
    Framer,
    FramingError,
    TagRead,
    decode_body,
    has_header,
    tag_reads,
)
from airthrift.errors import InputError
from airthrift.extras import require_extra

PACKET_CAPTURE_MAGICS = tuple(
    bytes.fromhex(magic) for magic in ("d4c3b2a1", "a1b2c3d4", "4d3cb2a1", "a1b23c4d", "0a0d0d0a")
)

# The bytes before the IP header, by link type: loopback, raw IP, and Linux's two "any" formats.
_LINK_HEADER_BYTES = {0: 4, 108: 4, 12: 0, 101: 0, 228: 0, 229: 0, 113: 16, 276: 20}
_ETHERNET = 1

Segment = tuple[int, float, bytes]


@dataclass
class Capture:
    """The reads found, and how many stretches of the traffic could not be decoded."""

    reads: list[TagRead] = field(default_factory=list)
    damaged: int = 0

    def add(self, message: LLRPMessage | DamagedMessage, arrival_s: float = math.nan) -> None:
        if isinstance(message, DamagedMessage):
            self.damaged += 1
        elif isinstance(message, messages.RO_ACCESS_REPORT):
            self.reads += [
                read._replace(first_s=arrival_s, last_s=arrival_s)
                if math.isnan(read.first_s)
                else read
                for read in tag_reads(message)
            ]


def parse_capture(data: bytes, source: str) -> Capture:
    """Decode every tag report in ``data``."""
    capture = Capture()
    if data.startswith(PACKET_CAPTURE_MAGICS):
        for segments in _tcp_flows(data, source, capture):
            _add_flow(segments, capture)
    elif has_header(data):
        _add_stream(data, source, capture)
    else:
        capture.add(decode_body(messages.RO_ACCESS_REPORT, data))
    return capture


def _add_stream(data: bytes, source: str, capture: Capture) -> None:
    framer = Framer()
    try:
        for message in framer.feed(data):
            capture.add(message)
    except FramingError as error:
        raise InputError(f"{source}, byte {len(data) - framer.pending_bytes}: {error}") from None
    capture.damaged += framer.pending_bytes > 0


def _add_flow(segments: list[Segment], capture: Capture) -> None:
    """Join one direction of a connection. After a gap, resume at a segment that opens a message."""
    flow, framer, expected = Capture(), Framer(), None
    for position, arrival_s, payload in sorted(segments):
        if expected is not None and position > expected:
            flow.damaged, framer = flow.damaged + 1, Framer()
        fresh = payload if expected is None else payload[max(expected - position, 0) :]
        expected = max(position + len(payload), position if expected is None else expected)
        try:
            for message in framer.feed(fresh):
                flow.add(message, arrival_s)
        except FramingError:
            flow.damaged, framer = flow.damaged + 1, Framer()
    if flow.reads:  # any other flow is someone else's traffic
        capture.reads += flow.reads
        capture.damaged += flow.damaged + (framer.pending_bytes > 0)


def _tcp_flows(data: bytes, source: str, capture: Capture) -> list[list[Segment]]:
    require_extra("llrp", "dpkt", "reading a packet capture")
    import dpkt

    flows: dict[object, list[Segment]] = defaultdict(list)
    origins: dict[object, int] = {}
    try:
        for arrival_s, packet in _ip_packets(data, source):
            if isinstance(tcp := packet.data, dpkt.tcp.TCP):
                ends = packet.src, tcp.sport, packet.dst, tcp.dport
                if tcp.flags & dpkt.tcp.TH_SYN or ends not in origins:
                    origins[ends] = tcp.seq
                # Sequence numbers wrap, and the first segment seen need not be the earliest.
                position = (tcp.seq - origins[ends] + 2**31) % 2**32
                if tcp.data:
                    flows[ends, origins[ends]].append((position, float(arrival_s), tcp.data))
    except InputError:
        raise
    except (dpkt.Error, ValueError, struct.error):
        capture.damaged += 1
    return list(flows.values())


def _ip_packets(data: bytes, source: str) -> Iterator[tuple[float, Any]]:
    import dpkt

    reader = dpkt.pcap.UniversalReader(io.BytesIO(data))
    link = reader.datalink()
    if link != _ETHERNET and link not in _LINK_HEADER_BYTES:
        raise InputError(f"{source}: link type {link} is not read; capture on Ethernet or on any")
    for arrival_s, frame in reader:
        try:
            if link == _ETHERNET:
                packet = dpkt.ethernet.Ethernet(frame).data
            else:
                body = frame[_LINK_HEADER_BYTES[link] :]
                packet = dpkt.ip6.IP6(body) if body[0] >> 4 == 6 else dpkt.ip.IP(body)
        except (dpkt.Error, IndexError):
            continue
        if isinstance(packet, dpkt.ip.IP | dpkt.ip6.IP6):
            yield arrival_s, packet
