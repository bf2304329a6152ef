"""Upgrade advice against the usual ways of choosing: ``python -m benchmarks.mesh_upgrade``.

Every choice, ours or not, is rated by the same planner with the same options.
"""

import time
from itertools import combinations

import numpy as np
from scipy.cluster.vq import kmeans2

from airthrift import mesh
from airthrift.mesh.placement import advise
from airthrift.mesh.slotframe.figures import hop_packets
from benchmarks.harness import print_table

NODES, COUNT, SEEDS, RANDOM_CHOICES = 500, 10, range(5), 10
SMALL_NODES, SMALL_SEEDS = 30, range(6)


def rate(network, nodes, options):
    """Data slots, and transmissions on the low-speed radios."""
    plan = mesh.plan(network.with_uplinks(nodes), options)
    return plan.data_slots, hop_packets(plan) @ ~plan.hops.high


def by_degree(network):
    degree = np.bincount(network.links.src, minlength=len(network)) * ~network.is_sink
    return np.argsort(-degree, kind="stable")[:COUNT]


def by_k_means(network):
    """The nodes nearest to the centres of the best of ten clusterings."""
    senders = np.flatnonzero(~network.is_sink)
    points = network.positions_m[senders, :2]
    clusterings = [kmeans2(points, COUNT, 30, minit="++", rng=seed) for seed in range(10)]
    centres, _ = min(clusterings, key=lambda found: ((points - found[0][found[1]]) ** 2).sum())
    return senders[np.linalg.norm(points - centres[:, None], axis=2).argmin(axis=1)]


def compared(layout, routes, seed):
    network = mesh.generate(mesh.Deployment(NODES - 1, 0, 1, layout=layout), seed)
    options, random = mesh.PlanOptions(routes=routes), np.random.default_rng(seed)
    started = time.process_time()
    ours = advise(network, COUNT, options).chosen
    elapsed_s = time.process_time() - started
    picks = [random.choice(np.arange(1, NODES), COUNT, False) for _ in range(RANDOM_CHOICES)]
    return [
        (ours.data_slots, ours.transmissions),
        rate(network, by_k_means(network), options),
        rate(network, by_degree(network), options),
        np.mean([rate(network, pick, options) for pick in picks], axis=0),
        (elapsed_s, 0),
    ]


def large_row(layout, routes):
    runs = np.array([compared(layout, routes, seed) for seed in SEEDS])
    wins = sum(tuple(run[0]) < min(tuple(run[1]), tuple(run[2])) for run in runs)
    means = (f"{slots:.1f} / {sent:.0f}" for slots, sent in runs.mean(axis=0)[:4])
    return layout, routes, *means, f"{wins} of {len(runs)}", f"{runs[:, 4, 0].max():.0f} s"


def small_row(routes):
    options, gaps = mesh.PlanOptions(routes=routes), []
    for seed in SMALL_SEEDS:
        network = mesh.generate(mesh.Deployment(SMALL_NODES - 1, 0, 1), seed)
        pairs = combinations(range(1, SMALL_NODES), 2)
        ours = advise(network, 2, options).chosen
        best = min(rate(network, pair, options) for pair in pairs)
        gaps.append(np.array([ours.data_slots, ours.transmissions]) / best - 1)
    return routes, len(gaps), *(f"{gap:.1%}" for gap in np.max(gaps, axis=0))


if __name__ == "__main__":
    advise(mesh.generate(), 1)  # compile before any timing
    print(
        f"Data slots / transmissions; senders over exits is {(NODES - 1 - COUNT) / (COUNT + 1):.1f}"
    )
    print_table(
        ["layout", "routes", "airthrift", "k-means", "degree", "random", "beats both", "slowest"],
        (
            large_row(layout, routes)
            for routes in ("balanced", "shortest")
            for layout in ("uniform", "clustered", "corridor")
        ),
    )
    print_table(
        ["routes", "networks", "worst gap to exhaustive search: slots", "transmissions"],
        map(small_row, ("balanced", "shortest")),
    )
