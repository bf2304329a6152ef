"""Network files. The format is recognised from the content."""

from airthrift.mesh.formats.reading import read_network, write_network

__all__ = ["read_network", "write_network"]
