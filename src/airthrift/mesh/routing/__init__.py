"""Routes from every node to a sink."""

from airthrift.mesh.routing.assembly import assemble_routes
from airthrift.mesh.routing.routes import Routes
from airthrift.mesh.routing.shortest import Metric, shortest_parents, shortest_routes

__all__ = ["Metric", "Routes", "assemble_routes", "shortest_parents", "shortest_routes"]
