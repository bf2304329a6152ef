"""One function for each command: read, compute, write."""

from airthrift.api import backscatter, mesh

__all__ = ["backscatter", "mesh"]
