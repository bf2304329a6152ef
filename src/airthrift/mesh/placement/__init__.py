"""Upgrade advice: which nodes should get a second radio, and what each further one buys."""

from airthrift.mesh.placement.advice import Advice, Step, advise

__all__ = ["Advice", "Step", "advise"]
