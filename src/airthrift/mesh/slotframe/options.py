"""What a user can ask of a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from airthrift.checks import require_choice, require_within
from airthrift.mesh.interference import Rule
from airthrift.mesh.routing import Metric

Routing = Literal["balanced", "shortest"]


@dataclass(frozen=True)
class PlanOptions:
    """The options of ``airthrift mesh plan``."""

    channels: int | None = None
    """Channel offsets: as many as ``hopping`` has, or else 4."""
    hopping: Sequence[int] | None = None
    routes: Routing = "balanced"
    metric: Metric = "etx"
    """What shortest routes minimise. Balanced routes start from them."""
    interference: Rule = "acknowledged"
    lossless: bool = False
    """One cell a packet and hop, with no spare ones."""
    delivery: float = 0.99
    """The chance with which each node's packet must reach a sink within its frame."""
    max_attempts: int = 32
    """Transmissions of one packet on one hop before it is dropped."""
    slot_ms: float = 10.0
    interval_s: float | None = None
    """How often each node reports. A frame that is longer fails the plan."""
    max_cells_per_node: int | None = None
    """The size of a mote's cell table, which holds the shared cell too. It binds sinks as well."""
    max_queue: int | None = None
    """A mote's packet buffers, of which one is kept for beacons."""
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("the kind of routes", self.routes, get_args(Routing))
        require_within("delivery", self.delivery, 0.5, 0.999999)
        require_within("max_attempts", self.max_attempts, 1, 255)
        require_within("slot_ms", self.slot_ms, 0.001, 1e6)
        require_within("interval_s", self.interval_s, 1e-6)
        require_within("max_cells_per_node", self.max_cells_per_node, 2)
        require_within("max_queue", self.max_queue, 2)
        require_within("seed", self.seed, 0)

    @property
    def target(self) -> float | None:
        """The delivery to provide spare cells for, if any."""
        return None if self.lossless else self.delivery
