"""A plan as the files that firmware, a simulator or a spreadsheet loads."""

from airthrift.mesh.export.addresses import read_addresses
from airthrift.mesh.export.bundle import Bundle
from airthrift.mesh.export.targets import Target, export_plan

__all__ = ["Bundle", "Target", "export_plan", "read_addresses"]
