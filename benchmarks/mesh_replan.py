"""Re-planning after a change to 500 nodes: ``python -m benchmarks.mesh_replan``.

The share counts cells added and cells removed, so a moved cell counts twice.
"""

import time
from dataclasses import replace

import numpy as np

from airthrift import mesh
from airthrift.mesh.replanning import changes_between, replan
from benchmarks.harness import print_table

SEEDS, CHANGES_A_NETWORK = range(3), 12
DEPLOYMENTS = {
    "1 sink": mesh.Deployment(499, 0, 1, side_m=275),
    "10 sinks": mesh.Deployment(490, 0, 10, side_m=275),
    "5 sinks, lossy 802.15.4": mesh.Deployment(495, 0, 5, radio="802.15.4"),
}


def without(network, node):
    """The network in which ``node`` has no link."""
    links = network.links
    return replace(network, links=links[(links.src != node) & (links.dst != node)])


def node_lost(network, plan, random):
    return plan, without(network, random.choice(plan.hops.tx))


def relay_lost(network, plan, random):
    return plan, without(network, random.choice(np.intersect1d(plan.hops.tx, plan.hops.rx)))


def node_added(network, plan, random):
    return mesh.plan(without(network, random.choice(plan.hops.tx))), network


def link_degraded(network, plan, random):
    """A link in use drops to half of its PDR, both ways."""
    hop, links = random.integers(len(plan.hops)), network.links
    ends = [plan.hops.tx[hop], plan.hops.rx[hop]]
    is_hit = np.isin(links.src, ends) & np.isin(links.dst, ends)
    return plan, replace(network, links=replace(links, pdr=links.pdr / (1 + is_hit)))


def trials(deployment, change, options):
    for seed in SEEDS:
        network, random = mesh.generate(deployment, seed), np.random.default_rng(seed)
        plan = mesh.plan(network, options)
        for _ in range(CHANGES_A_NETWORK):
            before, changed = change(network, plan, random)
            started = time.process_time()
            after = replan(changed, before)
            elapsed_s = time.process_time() - started
            fresh = mesh.plan(changed, options)
            shares = (changes_between(before, each).share for each in (after, fresh))
            yield *shares, after.length / fresh.length - 1, elapsed_s


def row(name, change, max_queue=None):
    results = trials(DEPLOYMENTS[name], change, mesh.PlanOptions(max_queue=max_queue))
    ours, fresh, longer, elapsed_s = np.array(list(results)).T
    return (
        f"{name}, `--max-queue {max_queue}`" if max_queue else name,
        change.__name__.replace("_", " "),
        f"{np.median(ours):.1%}",
        f"{(ours <= 0.1).mean():.0%}",
        f"{ours.max():.0%}",
        f"{np.median(fresh):.0%}",
        f"{longer.mean():.1%} / {longer.max():.1%}",
        f"{np.median(elapsed_s):.1f} s",
    )


if __name__ == "__main__":
    titles = ["network", "change", "cells changed: median", "at most 10%", "worst", "if fresh"]
    cases = [(name, node_lost) for name in DEPLOYMENTS]
    cases += [("5 sinks, lossy 802.15.4", each) for each in (relay_lost, node_added, link_degraded)]
    cases += [("10 sinks", node_lost, 8)]
    print_table([*titles, "frame longer: mean / worst", "time"], (row(*case) for case in cases))
