"""Plan the Grenoble trace and replay it: ``python -m benchmarks.mesh_grenoble``.

The replay reads the raw rows by itself. It is strict: a packet counts only if it reaches the sink
in the frame in which it was made, and a hop needs both the data and its acknowledgement.
"""

import csv
import gzip
import tempfile
from collections import defaultdict, deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from airthrift import mesh
from benchmarks.harness import FIELD_DATA, print_table

TRACE = FIELD_DATA / "mesh" / "grenoble.k7.gz"
FRAMES_A_SWEEP = 400


def read_sweeps():
    """The header lines, and the rows of each pass over the channels."""
    lines = gzip.decompress(TRACE.read_bytes()).decode().splitlines()
    sweeps, previous = [], None
    for row in csv.reader(lines[2:]):
        if row[3] == "11" and previous in (None, "26") and (not sweeps or len(sweeps[-1]) > 999):
            sweeps.append([])
        sweeps[-1].append(row)
        previous = row[3]
    return lines[:2], sweeps


def network_of(header, sweeps):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "part.k7"
        path.write_text("\n".join(header + [",".join(row) for rows in sweeps for row in rows]))
        return mesh.read_network(path, sinks=["0"])


def plain_means(network, sweeps):
    """The usual shortcut: each link's mean over the rows that it has."""
    seen = defaultdict(list)
    for row in (row for rows in sweeps for row in rows):
        seen[network.index[row[1]], network.index[row[2]]].append(float(row[5]))
    src, dst = np.array(list(seen)).T
    links = mesh.Links.of(src, dst, [np.mean(values) for values in seen.values()])
    return replace(network, links=links, trace=None)


def replay(plan, sweeps):
    """The share of each node's packets that arrive within their frame."""
    random = np.random.default_rng(0)
    cells = plan.cells
    ends = plan.names(cells.tx), plan.names(cells.rx)
    schedule = list(zip(cells.slot.tolist(), cells.channel.tolist(), *ends, strict=True))
    arrived = dict.fromkeys(plan.names(plan.hops.tx), 0)
    for rows in sweeps:
        pdr = defaultdict(float, {(row[1], row[2], int(row[3])): float(row[5]) for row in rows})
        for frame in range(FRAMES_A_SWEEP):
            queues = {node: deque([node]) for node in arrived} | {"0": deque()}
            for (slot, offset, tx, rx), draw in zip(
                schedule, random.random(len(cells)), strict=True
            ):
                channel = plan.hopping[(frame * plan.length + slot + offset) % len(plan.hopping)]
                if queues[tx] and draw < pdr[tx, rx, channel] * pdr[rx, tx, channel]:
                    queues[rx].append(queues[tx].popleft())
            for node in queues["0"]:
                arrived[node] += 1
    return {node: count / (FRAMES_A_SWEEP * len(sweeps)) for node, count in arrived.items()}


def row(name, network, sweeps, **options):
    plan = mesh.plan(network, mesh.PlanOptions(**options))
    shares = [share for node, share in replay(plan, sweeps).items() if node not in plan.at_risk]
    met = f"{sum(share >= 0.99 for share in shares)} of {len(shares)}"
    figures = f"{np.mean(shares):.2%}", f"{min(shares):.2%}", met
    return name, plan.data_slots, plan.lower_bound, ", ".join(plan.at_risk) or "none", *figures


if __name__ == "__main__":
    header, sweeps = read_sweeps()
    whole, half = network_of(header, sweeps), len(sweeps) // 2
    print_table(
        ["plan", "data slots", "bound", "at risk", "mean of the rest", "worst", "at 99% or more"],
        [
            row("default", whole, sweeps),
            row("default, 16 channels", whole, sweeps, channels=16),
            row(
                "first half, replayed on the second",
                network_of(header, sweeps[:half]),
                sweeps[half:],
            ),
            row("from plain mean PDRs", plain_means(whole, sweeps), sweeps),
            row("`--lossless`", whole, sweeps, lossless=True),
        ],
    )
