"""Readers that speak LLRP 1.0.1, such as Impinj's and Zebra's, and an emulator of one."""

from airthrift.backscatter.link import PowerLimits, Reader
from airthrift.extras import require_extra


def connect(url: str, limits: PowerLimits) -> Reader:
    """Open ``llrp://HOST[:PORT][?antennas=1,2]``."""
    require_extra("llrp", "llrpkit", "an LLRP reader")
    from airthrift.backscatter.readers.llrp.client import LlrpReader

    return LlrpReader(url, limits)
