"""Routes that spread the load, so that no sink, relay or channel is the bottleneck needlessly."""

from airthrift.mesh.balancing.balancer import Balancer

__all__ = ["Balancer"]
