"""What passes between a reader and its controller, and the protocols of both."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from airthrift.checks import require_within
from airthrift.errors import InputError

ENCODINGS = ("FM0", "M2", "M4", "M8")
"""Gen2's reply encodings, in the order of the Query's M field."""

RESPONSE_SHAPE = (4, 28)
"""A channel response: time windows by frequency bins."""

MAX_MAGNITUDE = 1e15
"""A radio's sample beyond this is damage, and its square would overflow."""
MAX_LATENCY_S = 2.0
"""The longest pause, unless the user sets another."""

Source = Literal["simulated", "replayed", "hardware"]


@dataclass(frozen=True)
class Rate:
    """One way for tags to reply: an index into ``ENCODINGS``, and the link frequency."""

    encoding: int
    link_frequency_hz: float

    @property
    def cycles_per_bit(self) -> int:
        return 1 << self.encoding

    @property
    def bits_per_s(self) -> float:
        return self.link_frequency_hz / self.cycles_per_bit

    @property
    def name(self) -> str:
        return f"{ENCODINGS[self.encoding]}/{self.link_frequency_hz / 1e3:g}kHz"


@dataclass(frozen=True)
class PowerLimits:
    """What the user says about the permitted power. Each reader applies it when it connects."""

    max_power_dbm: float | None = None
    region: str | None = None
    antenna_gain_dbi: float = 9.0
    cable_loss_db: float = 0.0

    def __post_init__(self) -> None:
        for name in ("max_power_dbm", "antenna_gain_dbi", "cable_loss_db"):
            value = getattr(self, name)
            if value is not None and not math.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value}")
        require_within("cable_loss_db", self.cable_loss_db, 0)


@dataclass(frozen=True)
class Capabilities:
    """What a reader can do.

    ``powers_dbm`` ascends and holds permitted steps only; ``rates`` starts with the fastest.
    ``min_carrier_s`` is the shortest burst that the reader can time well.
    """

    powers_dbm: tuple[float, ...]
    rates: tuple[Rate, ...]
    source: Source
    min_carrier_s: float = 0.05
    bits_per_read: int = 96
    measures_response: bool = False
    measures_power_up: bool = False

    def __post_init__(self) -> None:
        if not self.powers_dbm or not self.rates:
            raise InputError("the reader offers no permitted power or no rate")
        if not all(map(math.isfinite, self.powers_dbm)) or np.any(np.diff(self.powers_dbm) <= 0):
            raise InputError("the reader's power steps must be finite and ascending")

    @property
    def max_power_dbm(self) -> float:
        return self.powers_dbm[-1]

    def step_at_most(self, power_dbm: float) -> int:
        """The index of the highest step up to ``power_dbm``; the lowest step for less, or NaN."""
        if math.isnan(power_dbm):
            return 0
        return max(bisect_right(self.powers_dbm, power_dbm) - 1, 0)

    def power_at_most(self, power_dbm: float) -> float:
        """The power of that step."""
        return self.powers_dbm[self.step_at_most(power_dbm)]

    def nearest_rate(self, encoding: int) -> Rate:
        """The fastest rate with this encoding, or else with the closest one."""
        return min(self.rates, key=lambda rate: abs(rate.encoding - encoding))


@dataclass(frozen=True, slots=True)
class Setting:
    """One interval: read for ``carrier_s``, then pause for ``pause_s`` with the carrier off.

    ``power_dbm`` and ``rate`` are among the reader's capabilities. ``sleep`` asks for the pause
    to be spent asleep, waking included; a reader that cannot sleep idles. A ``probe`` may end
    early, once the channel has been measured.
    """

    power_dbm: float
    rate: Rate
    carrier_s: float
    pause_s: float = 0.0
    sleep: bool = False
    probe: bool = False


@dataclass(frozen=True, slots=True)
class Channel:
    """What replies showed of the channel, at the interval's power. NaN or None: not measured.

    ``response`` holds magnitudes of ``RESPONSE_SHAPE``. ``loss`` is the share of replies that
    failed to decode.
    """

    rssi_dbm: float = math.nan
    noise_dbm: float = math.nan
    power_up_s: float = math.nan
    response: NDArray[np.float64] | None = None
    loss: float = math.nan
    phase_rad: float = math.nan


@dataclass(frozen=True, slots=True)
class Observation:
    """What really happened in one interval.

    ``setting`` holds the power and rate that were in force, and ``sleep`` only if the reader
    slept. ``carrier_s`` and ``pause_s`` add up to the time that passed, overheads counted as
    pause. ``reads`` and ``rssi_dbm`` are keyed by EPC in hex and omit silent tags. If the
    reader was unreachable or refused the setting, ``connected`` is false, and no controller
    learns from the missing reads. ``delay_s`` is the mean age of the data delivered.
    """

    setting: Setting
    carrier_s: float
    pause_s: float
    reads: Mapping[str, int] = field(default_factory=dict)
    rssi_dbm: Mapping[str, float] = field(default_factory=dict)
    channel: Channel = Channel()
    connected: bool = True
    delay_s: float = math.nan

    @property
    def elapsed_s(self) -> float:
        return self.carrier_s + self.pause_s

    @property
    def total_reads(self) -> int:
        return sum(self.reads.values())

    @property
    def plausible(self) -> bool:
        """Whether the counts and times could be real."""
        times_s = self.carrier_s, self.pause_s
        return (
            all(0.0 <= time_s < 1e7 for time_s in times_s)
            and self.elapsed_s > 0.0
            and all(0 <= count < 1e9 for count in self.reads.values())
        )

    @property
    def usable(self) -> bool:
        """Whether the interval is fit to learn from."""
        return self.connected and self.carrier_s > 1e-6 and self.plausible


@dataclass(frozen=True, slots=True)
class Goal:
    """Reads a second over all tags, and the longest that the carrier may stay off.

    With ``every_tag``, no tag that is visible at the permitted maximum may be given up.
    """

    reads_per_s: float
    max_latency_s: float = MAX_LATENCY_S
    every_tag: bool = True

    def __post_init__(self) -> None:
        require_within("the target", self.reads_per_s, 1e-3, 1e6)
        require_within("the latency", self.max_latency_s, 1e-3, 1e6)

    @property
    def lost_after_s(self) -> float:
        """How long a tag may go unread before it counts as lost."""
        return max(10.0, 5.0 * self.max_latency_s)


class Reader(Protocol):
    """A reader, real or not. Subclass this to inherit the context manager."""

    @property
    def capabilities(self) -> Capabilities: ...

    def read(self, setting: Setting) -> Observation:
        """Carry out one interval, blocking for as long as it takes on a real reader.

        With no pause, the carrier may stay on until the next call. A power that is not one of
        the steps is rounded down (``power_at_most``). A lost connection is no exception: it is
        an observation that is not ``connected``, in which some time has passed.
        """
        ...

    def close(self) -> None:
        """Stop transmitting and restore the reader's settings. Safe to call twice."""
        ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Controller(Protocol):
    """Measurements in, settings out. The closed loop calls the two methods in turn."""

    def decide(self, goal: Goal) -> Setting:
        """The next interval. The goal may differ from call to call."""
        ...

    def observe(self, observation: Observation) -> None:
        """Learn from the interval that was just carried out."""
        ...
