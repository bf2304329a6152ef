"""A bridge to a real-time SDR reader over ZeroMQ, and an emulator of such a radio."""

from airthrift.backscatter.link import PowerLimits, Reader
from airthrift.extras import require_extra


def connect(url: str, limits: PowerLimits) -> Reader:
    """Open ``zmq://HOST:PORT[?sample_rate=2e6&full_scale_dbm=30&...]``."""
    require_extra("sdr", "zmq", "an SDR reader")
    from airthrift.backscatter.readers.sdr.bridge import SdrReader

    return SdrReader(url, limits)
