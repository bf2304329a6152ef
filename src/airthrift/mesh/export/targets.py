"""The checks that come before any export, and the choice of its format."""

from collections.abc import Mapping
from typing import Literal, get_args

from airthrift.checks import require_choice
from airthrift.errors import InputError
from airthrift.mesh.export.bundle import Bundle
from airthrift.mesh.export.contiki import contiki_bundle
from airthrift.mesh.export.motes import Fleet
from airthrift.mesh.export.riot import riot_bundle
from airthrift.mesh.export.spreadsheet import csv_bundle
from airthrift.mesh.export.tsch_sim import tsch_sim_bundle
from airthrift.mesh.network import Network
from airthrift.mesh.slotframe import Plan
from airthrift.mesh.slotframe.verifier import frame_faults, recorded_collisions, require_valid

Target = Literal["contiki-ng", "riot", "tsch-sim", "csv"]


def export_plan(
    plan: Plan,
    to: Target,
    *,
    addresses: Mapping[str, bytes] | None = None,
    perfect_links: bool = False,
    replay: Network | None = None,
) -> Bundle:
    """The files for one target. ``addresses`` gives each node's EUI-64.

    TSCH-Sim's links have their mean PDR, unless they are to be perfect or to ``replay`` a trace.
    A plan that assumes no loss is simulated with none.
    """
    require_choice("the target", to, get_args(Target))
    if perfect_links + (replay is not None) > (to == "tsch-sim"):
        raise InputError("--perfect-links and --replay are for tsch-sim, and exclude each other")
    require_valid(frame_faults(plan) or recorded_collisions(plan), "the plan")
    if to == "csv":
        return csv_bundle(plan, addresses)
    if plan.analysis_only:
        raise InputError(
            f"the plan is analysis only: a {plan.technology} network cannot load a cell schedule. "
            "Its cells can be exported --to csv"
        )
    fleet = Fleet.of(plan, addresses)
    if to == "tsch-sim":
        return tsch_sim_bundle(fleet, perfect_links or plan.delivery is None, replay)
    return contiki_bundle(fleet) if to == "contiki-ng" else riot_bundle(fleet)
