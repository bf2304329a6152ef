"""A plan as three CSV tables: its cells, its routes and the frame's settings."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from airthrift.files.spreadsheets import to_csv
from airthrift.mesh.export.addresses import assign_addresses
from airthrift.mesh.export.bundle import Bundle
from airthrift.mesh.export.motes import served_nodes
from airthrift.mesh.slotframe import Plan
from airthrift.mesh.slotframe.figures import hop_packets
from airthrift.mesh.slotframe.plan import SHARED_SLOT, Cells, Hops


def csv_bundle(plan: Plan, addresses: Mapping[str, bytes] | None) -> Bundle:
    """Address columns appear when there is an address table."""
    names = pl.Series(plan.ids, dtype=pl.String)
    columns = {"": names}
    if addresses is not None:
        nodes = served_nodes(plan)
        texts = [each.hex(":") for each in assign_addresses(plan.names(nodes), addresses)[0]]
        columns["_address"] = names.clone().scatter(nodes, texts)

    def ends(links: Cells | Hops) -> dict[str, pl.Series]:
        return {
            f"{end}{suffix}": column.gather(getattr(links, end))
            for suffix, column in columns.items()
            for end in ("tx", "rx")
        } | {"radio": pl.Series(["low", "high"]).gather(links.high.astype(np.int32))}

    cells, settings = plan.cells, _settings(plan)
    tables = {
        "cells.csv": pl.DataFrame({"slot": cells.slot, "channel": cells.channel, **ends(cells)}),
        "routes.csv": pl.DataFrame({**ends(plan.hops), "packets": hop_packets(plan)}),
        "frame.csv": pl.DataFrame({"setting": list(settings), "value": list(settings.values())}),
    }
    return Bundle("CSV", {name: to_csv(table) for name, table in tables.items()})


def _settings(plan: Plan) -> dict[str, str]:
    return {
        "length": str(plan.length),
        "slot_ms": f"{plan.slot_ms:g}",
        "hopping": " ".join(map(str, plan.hopping)),
        "max_attempts": str(plan.max_attempts),
        "shared_slot": str(SHARED_SLOT),
        "shared_channel": "0",
    }
