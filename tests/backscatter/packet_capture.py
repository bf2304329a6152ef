"""Writing TCP traffic as Wireshark saves it."""

import dpkt

READER_PORT, CLIENT_PORT = 5084, 40000


def write_capture(path, segments, writer=dpkt.pcap.Writer):
    """Each segment is (whether the reader sent it, its position in that stream, its bytes)."""
    loopback = bytes([127, 0, 0, 1])
    with path.open("wb") as file:
        capture = writer(file, snaplen=2**17)
        for number, (from_reader, position, data) in enumerate(segments):
            ports = (READER_PORT, CLIENT_PORT)[:: 1 if from_reader else -1]
            tcp = dpkt.tcp.TCP(sport=ports[0], dport=ports[1], seq=position % 2**32, data=data)
            tcp.flags = dpkt.tcp.TH_PUSH
            packet = dpkt.ip.IP(src=loopback, dst=loopback, p=dpkt.ip.IP_PROTO_TCP, data=tcp)
            capture.writepkt(bytes(dpkt.ethernet.Ethernet(data=packet)), 1e9 + number / 100)
