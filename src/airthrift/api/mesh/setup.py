"""From a network file to the problem that a scheduler is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from airthrift.mesh.formats import read_network
from airthrift.mesh.interference import Rule
from airthrift.mesh.problem import Problem
from airthrift.mesh.routing import Metric, shortest_routes
from airthrift.mesh.slotframe.hopping import choose_hopping
from airthrift.mesh.slotframe.options import PlanOptions, Routing


@dataclass(frozen=True)
class Setup:
    """How to read a network, route it, and let its links interfere."""

    sinks: Sequence[str] = ()
    range_m: float | None = None
    interference_range_m: float | None = None
    channels: int = 1
    interference: Rule = "acknowledged"
    routes: Routing = "shortest"
    metric: Metric = "etx"

    def problem(self, file: str | Path) -> Problem:
        """Read and route the network in ``file``."""
        network = read_network(
            file,
            sinks=self.sinks,
            range_m=self.range_m,
            interference_range_m=self.interference_range_m,
        )
        channels, _ = choose_hopping(network, self.channels, None)
        options = PlanOptions(
            channels=channels,
            routes=self.routes,
            metric=self.metric,
            interference=self.interference,
        )
        if options.routes == "shortest":
            routes = shortest_routes(network, self.metric)
            return Problem(network, routes, self.interference, channels)
        from airthrift.mesh.planning import Drafter, best_draft

        return best_draft(Drafter.of(network, options)).problem
