"""Directed links, as measured or as given."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.errors import InputError

MAX_LINKS = 40_000_000


@dataclass(frozen=True, eq=False)
class Links:
    """One entry a direction. A link with ``pdr`` 0 was measured and found dead.

    A direction with no entry is unmeasured, and counts as equal to its reverse.
    """

    src: Indices
    dst: Indices
    pdr: Floats
    """The share of packets that arrive, averaged over all times and channels."""
    high: Bools
    """High-speed links use a second radio and never interfere."""
    capacity: Floats
    """Packets a slot: 1 on a low-speed link, infinite on a high-speed one of ample capacity."""
    snr_db: Floats
    """The mean signal-to-noise ratio, or NaN where it is unknown."""

    @classmethod
    def of(
        cls,
        src: ArrayLike,
        dst: ArrayLike,
        pdr: ArrayLike = 1.0,
        high: ArrayLike = False,
        capacity: ArrayLike = np.inf,
        snr_db: ArrayLike = np.nan,
    ) -> Self:
        """Build links from node indices; any other argument may be one value for all."""

        def column(values: ArrayLike) -> Floats:
            return np.full(np.shape(src), values, np.float64)

        is_high = column(high) > 0
        return cls(
            np.asarray(src, np.int32),
            np.asarray(dst, np.int32),
            column(pdr),
            is_high,
            np.where(is_high, column(capacity), 1.0),
            column(snr_db),
        )

    def __len__(self) -> int:
        return len(self.src)

    def __getitem__(self, which: Bools | Indices | Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]
        return type(self)(*(np.append(getattr(self, n), getattr(other, n)) for n in names))

    def reversed(self) -> Self:
        """Equal links in the other direction."""
        return replace(self, src=self.dst, dst=self.src)

    def both_ways(self) -> Self:
        """These links, followed by an equal reverse of each."""
        return self + self.reversed()

    def reverses(self) -> Integers:
        """The index of each link's reverse (the best, among parallel ones), or -1."""
        best_first = np.argsort(-self.pdr, kind="stable")
        keys = link_keys(self.src, self.dst, self.high)[best_first]
        found = find_keys(keys, link_keys(self.dst, self.src, self.high))
        return np.where(found < 0, -1, best_first[found])


@dataclass(frozen=True, eq=False)
class Trace:
    """How the delivery of every link varied over time and channel."""

    pdr: NDArray[np.float32]
    """Shape (windows, channels, links), with one column for all where channels are unknown."""
    channels: tuple[int, ...]
    """The channel number of each column; empty where channels are unknown."""
    window_s: float

    def on_channels(self, hopping: Sequence[int]) -> NDArray[np.float32]:
        """``pdr`` on these channels alone; on all, if there are none or channels are unknown."""
        if not hopping or not self.channels:
            return self.pdr
        if unmeasured := [channel for channel in hopping if channel not in self.channels]:
            raise InputError(
                f"the trace has no measurement on channel {unmeasured[0]}; "
                f"it covers {', '.join(map(str, self.channels))}"
            )
        return self.pdr[:, [self.channels.index(channel) for channel in hopping]]


def link_keys(src: ArrayLike, dst: ArrayLike, high: ArrayLike) -> Integers:
    """One integer for each (sender, receiver, radio), ordered by sender."""
    keys: Integers = np.asarray(src, np.int64) << 32 | np.asarray(dst, np.int64) << 1
    return keys | np.asarray(high, np.int64)


def find_keys(keys: Integers, wanted: Integers) -> Integers:
    """The first position of each wanted key among ``keys``, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys, kind="stable")
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1)
