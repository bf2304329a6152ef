"""Delay at 90% load on networks not trained on: ``python -m benchmarks.learned_delay``."""

import numpy as np

from airthrift import mesh
from airthrift.mesh.learned.slot_rule import TERMS, SlotRule
from airthrift.mesh.schedulers.queueing import NearSink
from airthrift.statistics import estimate
from benchmarks.harness import print_table

SLOTS = 20_000
FAMILIES = [
    # single-link nodes, multi-link nodes, sinks, networks
    (29, 0, 1, 20),
    (59, 0, 1, 20),
    (99, 0, 1, 20),
    (299, 0, 1, 20),
    (294, 0, 6, 10),
    (94, 5, 1, 20),
    (24, 5, 1, 20),
    (249, 50, 1, 10),
    (9_999, 0, 1, 3),
]
OTHER_CONDITIONS = {
    # what changes in the deployment, the problem and the conditions
    "load 0.5": ({}, {}, {"load": 0.5}),
    "load 0.98": ({}, {}, {"load": 0.98}),
    "periodic": ({}, {}, {"traffic": "periodic"}),
    "bursty": ({}, {}, {"traffic": "bursty"}),
    "fading, 8 packets a slot": ({}, {}, {"fading": 8}),
    "4 channels": ({}, {"channels": 4}, {}),
    "receiver rule": ({}, {"rule": "receiver"}, {}),
    "lossy 802.15.4": ({"radio": "802.15.4"}, {}, {}),
    "twice as dense": ({"side_m": 100}, {}, {}),
    "corridor": ({"layout": "corridor"}, {}, {}),
}
OTHER_NETWORKS = 6
ENOUGH_PACKETS = 20


class Runs(dict):
    """Each scheduler's outcome on one network."""

    def __init__(self, outcomes, mean_hops):
        super().__init__(outcomes)
        self.mean_hops = mean_hops


class Untrained:
    def start(self, problem, seed):
        return SlotRule(np.zeros((len(problem.routes), TERMS))).start(problem, seed)


SCHEDULERS = {
    **{name: mesh.scheduler_named(name) for name in ("maxweight", "backpressure", "greedy")},
    "maxweight, ties to the sink": NearSink(queue_power=1.0, depth_power=1e-3),
    "near-sink": mesh.scheduler_named("near-sink"),
    "hetgnn before training": Untrained(),
    "hetgnn": mesh.scheduler_named("hetgnn"),
}


def run_network(deployment, seed, problem=None, conditions=None):
    network = mesh.generate(deployment, seed)
    routed = mesh.Problem(network, mesh.shortest_routes(network), **problem or {})
    scenario = mesh.Scenario.of(routed, mesh.Conditions(slots=SLOTS, **conditions or {}))
    runs = {name: scenario.run(scheduler, seed) for name, scheduler in SCHEDULERS.items()}
    offered = runs["hetgnn"].nodes.offered[routed.routes.hops.tx]
    return Runs(runs, np.average(routed.routes.depth, weights=offered))


def better(runs):
    return min(runs["maxweight"], runs["backpressure"], key=lambda run: run.mean_delay_slots)


def ratios(networks, name, measure="mean_delay_slots"):
    return np.array(
        [getattr(runs[name], measure) / getattr(better(runs), measure) for runs in networks]
    )


def delay_row(label, networks):
    others = [f"{ratios(networks, name).mean() - 1:+.0%}" for name in list(SCHEDULERS)[1:-1]]
    mean, half_width, _ = estimate(ratios(networks, "hetgnn") - 1)
    delay = np.mean([better(runs).mean_delay_slots for runs in networks])
    return label, len(networks), f"{delay:.1f}", *others, f"**{mean:+.1%}** ± {half_width:.1%}"


def service_row(label, networks):
    changes = ratios(networks, "hetgnn") - 1
    ours = [runs["hetgnn"] for runs in networks]
    busy_nodes = [(run.nodes, run.nodes.offered >= ENOUGH_PACKETS) for run in ours]
    shares = [s for nodes, busy in busy_nodes for s in nodes.delivered[busy] / nodes.offered[busy]]
    waiting = [
        (runs["hetgnn"].mean_delay_slots - runs.mean_hops)
        / (better(runs).mean_delay_slots - runs.mean_hops)
        for runs in networks
    ]
    return (
        label,
        f"{np.mean(waiting) - 1:+.0%}",
        f"{changes.min():+.0%} to {changes.max():+.0%}",
        f"{ratios(networks, 'hetgnn', 'throughput').min():.4f}",
        f"{min(shares):.1%}" if shares else "",
        f"{ratios(networks, 'hetgnn', 'worst_node_delay_slots').mean():.2f}",
        f"{ratios(networks, 'hetgnn', 'p99_delay_slots').mean():.2f}",
        sum(run.dropped + run.collisions for run in ours),
    )


def main():
    results = {}

    def delay_rows():
        for *deployment, count in FAMILIES:
            label = f"{sum(deployment):,} / {deployment[1]} / {deployment[2]}"
            results[label] = [
                run_network(mesh.Deployment(*deployment), seed) for seed in range(count)
            ]
            yield delay_row(label, results[label])

    def other_rows():
        for label, (changes, *others) in OTHER_CONDITIONS.items():
            deployment = mesh.Deployment(59, 0, **changes)
            networks = [run_network(deployment, seed, *others) for seed in range(OTHER_NETWORKS)]
            yield delay_row(label, networks)

    titles = ["networks", "baseline (slots)", *list(SCHEDULERS)[1:]]
    first = "nodes / multi-link / sinks"
    print_table([first, *titles], delay_rows())
    print_table(
        [
            first,
            "change in waiting",
            "change by network",
            "least throughput ratio",
            "least share a node delivers",
            "slowest node's delay, ratio",
            "p99 delay, ratio",
            "drops and collisions",
        ],
        (service_row(label, networks) for label, networks in results.items()),
    )
    print_table(["60 nodes", *titles], other_rows())
    runs = [run for networks in results.values() for each in networks for run in each.values()]
    print(f"\nExact choices left unproved: {sum(run.unproved_choices for run in runs)}")


if __name__ == "__main__":
    main()
