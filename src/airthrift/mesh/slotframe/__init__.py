"""Slotframes: sizing, building, bounding, storing and verifying them."""

from airthrift.mesh.slotframe.options import PlanOptions
from airthrift.mesh.slotframe.plan import Plan
from airthrift.mesh.slotframe.plan_reader import read_plan
from airthrift.mesh.slotframe.verifier import verify

__all__ = ["Plan", "PlanOptions", "read_plan", "verify"]
