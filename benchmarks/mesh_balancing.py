"""Frame length against today's practice: ``python -m benchmarks.mesh_balancing``.

600 nodes lie uniformly in 300 x 300 m, with a range of 25 m and 12 random sinks. The baseline,
written here from its description, takes shortest-hop routes and fills each slot with the links
that have the most packets still to carry.
"""

import networkx as nx
import numpy as np

from airthrift import mesh
from benchmarks.harness import print_table

SEEDS = range(20)


def baseline_slots(network, channels):
    graph = mesh.to_networkx(network)
    sinks = [node for node, is_sink in graph.nodes(data="sink") if is_sink]
    paths = [path for path in nx.multi_source_dijkstra_path(graph, sinks).values() if len(path) > 1]
    parent = {path[-1]: path[-2] for path in paths}
    queue, work = dict.fromkeys(graph, 0) | dict.fromkeys(parent, 1), dict.fromkeys(parent, 0)
    for path in paths:
        for node in path[1:]:
            work[node] += 1
    slots = 0
    while any(work.values()):
        busy, disturbed = set(), [set() for _ in range(channels)]
        for tx in sorted((node for node in parent if queue[node]), key=lambda node: -work[node]):
            ends = {tx, parent[tx]}
            free = next((nodes for nodes in disturbed if not ends & nodes), None)
            if free is not None and not ends & busy:
                busy |= ends
                free.update(*(graph[end] for end in ends))
                queue[tx], work[tx] = queue[tx] - 1, work[tx] - 1
                queue[parent[tx]] += 1
        slots += 1
    return slots


def row(networks, channels):
    plans = [mesh.plan(n, mesh.PlanOptions(channels=channels, lossless=True)) for n in networks]
    ours = np.array([plan.data_slots for plan in plans])
    theirs = np.array([baseline_slots(network, channels) for network in networks])
    return (
        channels,
        *(f"{slots.mean():.1f} ({slots.min()}-{slots.max()})" for slots in (theirs, ours)),
        f"{np.mean([plan.lower_bound for plan in plans]):.1f}",
        f"{theirs.mean() / ours.mean():.2f}x",
    )


if __name__ == "__main__":
    deployment = mesh.Deployment(588, 0, 12, side_m=300, connected=False)
    networks = [mesh.generate(deployment, seed) for seed in SEEDS]
    print_table(
        ["channels", "baseline slots", "airthrift slots", "bound for our routes", "ratio of means"],
        (row(networks, channels) for channels in (4, 16, 2, 1)),
    )
