"""A plan for a changed network that keeps as many of the previous plan's cells as it can."""

from airthrift.mesh.replanning.changes import Changes, changes_between
from airthrift.mesh.replanning.replanner import STRETCH, options_of, replan

__all__ = ["STRETCH", "Changes", "changes_between", "options_of", "replan"]
