"""A slot-by-slot simulator of queues that relay along routes."""

from airthrift.mesh.simulation.conditions import Conditions, Traffic
from airthrift.mesh.simulation.outcome import Outcome
from airthrift.mesh.simulation.scenario import Scenario

__all__ = ["Conditions", "Outcome", "Scenario", "Traffic"]
