"""The channel hopping sequence, and a frame length that suits it."""

import math
from collections.abc import Sequence

from airthrift.checks import require_within
from airthrift.errors import InputError
from airthrift.mesh.network import Network

MAX_CHANNELS = 62
DEFAULT_CHANNELS = 4

# The four 802.15.4 channels clear of Wi-Fi channels 1, 6 and 11 come first.
_PREFERRED = (15, 25, 26, 20, 16, 17, 23, 18, 22, 19, 11, 12, 13, 24, 14, 21)


def choose_hopping(
    network: Network, channels: int | None, hopping: Sequence[int] | None
) -> tuple[int, tuple[int, ...]]:
    """The number of channel offsets and the sequence that they hop over.

    Without ``hopping``, the sequence has one channel an offset, among those that a trace measured.
    """
    measured = network.trace.channels if network.trace else ()
    if channels is None:
        channels = len(hopping) if hopping else min(DEFAULT_CHANNELS, len(measured) or MAX_CHANNELS)
    require_within("the number of channels", channels, 1, MAX_CHANNELS)
    if not hopping:
        known = measured or (_PREFERRED if channels <= len(_PREFERRED) else range(channels))
        hopping = list(dict.fromkeys([*(c for c in _PREFERRED if c in known), *known]))[:channels]
    if len(set(hopping)) < len(hopping) or min(hopping) < 0:
        raise InputError("the hopping sequence must not repeat a channel or hold a negative one")
    if len(hopping) < channels:
        raise InputError(
            f"{channels} channels were asked for, but there are only {len(hopping)} to hop over: "
            f"{', '.join(map(str, hopping))}"
        )
    return channels, tuple(hopping)


def frame_length(slots: int, hopping: Sequence[int]) -> int:
    """The least length that holds ``slots`` and takes every cell through every channel."""
    while math.gcd(slots, len(hopping)) > 1:
        slots += 1
    return slots
