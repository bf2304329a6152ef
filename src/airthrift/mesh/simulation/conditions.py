"""What a run is asked to simulate."""

from dataclasses import dataclass
from typing import Literal, get_args

from airthrift.checks import require_choice, require_within
from airthrift.errors import InputError

Traffic = Literal["poisson", "periodic", "bursty", "paper"]

BUFFER_SLOTS = 1_000
MAX_SLOTS = 100_000_000
MAX_LOAD = 100.0
MAX_PACKETS_PER_SLOT = 10_000.0
MAX_COUNT = 2**31 - 1


@dataclass(frozen=True)
class Conditions:
    """The traffic, the channel and the nodes' limits in one run."""

    load: float = 0.9
    """Arrivals as a share of the most that the routes can sustain."""
    slots: int = 10_000
    traffic: Traffic = "poisson"
    buffer: int | None = None
    """Packets that a node can hold, its own and relayed ones together; see ``buffer_packets``."""
    retries: int | None = None
    """Failed attempts that a packet survives on one hop; by default, any number."""
    wait_limit: int | None = None
    """Slots that a packet may spend waiting for one hop; by default, any number."""
    fading: float | None = None
    """Let capacity follow Shannon's formula under shadowing that is drawn anew each slot.
    The number is the packets a slot on the median low-speed link, which sets the slot's length."""

    def __post_init__(self) -> None:
        require_choice("the traffic", self.traffic, get_args(Traffic))
        if not 0 < self.load <= MAX_LOAD:
            raise InputError(f"load must be above 0 and at most {MAX_LOAD:g}, not {self.load}")
        require_within("slots", self.slots, 1, MAX_SLOTS)
        require_within("buffer", self.buffer, 1, MAX_COUNT)
        require_within("retries", self.retries, 0, MAX_COUNT)
        require_within("wait_limit", self.wait_limit, 1, MAX_SLOTS)
        require_within("fading", self.fading, 1, MAX_PACKETS_PER_SLOT)

    @property
    def buffer_packets(self) -> int:
        """By default, what a typical link carries in ``BUFFER_SLOTS`` slots."""
        return self.buffer or round(BUFFER_SLOTS * (self.fading or 1))
