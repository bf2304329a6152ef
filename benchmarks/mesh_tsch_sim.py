"""The Grenoble plan in TSCH-Sim, and its Orchestra: ``python -m benchmarks.mesh_tsch_sim``.

Set TSCH_SIM to an unmodified checkout. Orchestra is tuned anew for each load, one setting at a
time, on the very run that it is judged by. Nodes at risk send, but count for neither side.
"""

import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from airthrift import mesh
from airthrift.mesh.export import export_plan
from airthrift.mesh.export.motes import Fleet
from airthrift.mesh.export.tsch_sim import tsch_sim_bundle
from benchmarks import tsch_sim
from benchmarks.harness import FIELD_DATA, print_table

TARGET = 0.99
ORCHESTRA_INTERVALS_S = (10.0, 3.0, 2.0, 1.54)
OUR_INTERVALS_S = (*ORCHESTRA_INTERVALS_S, 0.77, 0.65, 0.6)
WARM_UP_S, MEASURED_S, DRAIN_S = 500, 200, 20
REPORT_TIMES = ("random", "frame start", "first cell")
CHOICES = {
    "rule": ("rpl_storing", "rpl_ns", "sender_based", "link_based"),
    "ORCHESTRA_UNICAST_PERIOD": (3, 2, 5),
    "ORCHESTRA_ROOT_PERIOD": (2, 0, 3, 5),
    "ORCHESTRA_COMMON_SHARED_PERIOD": (61, 31),
    "MAC_MAX_BE": (2, 3, 5),
    "MAC_MAX_RETRIES": (31, 7),
}

# The simulator's own packet source runs on timers, and its timer heap loses its order whenever one
# is cancelled, as RPL's often are. That would offer Orchestra a fraction of the load. So reports
# are made here by slot number: like that source, at a random moment of each interval.
TRAFFIC_SCRIPT = """
const { config, network } = state, due = new Map();
const first = config.APP_WARMUP_PERIOD_SEC, period = config.APP_PACKET_PERIOD_SEC;
const last = config.SIMULATION_DURATION_SEC - config.APP_COOLDOWN_PERIOD_SEC;
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
for (let start = first; start < last; start += period) {
  for (const node of [...network.nodes.values()].slice(1)) {
    const slot = Math.ceil(((start + random() * period) * 1e6) / config.MAC_SLOT_DURATION_US);
    due.set(slot, [...(due.get(slot) || []), node]);
  }
}
function report(node) {
  const packet = new state.pkt.Packet(node, 1, config.APP_PACKET_SIZE);
  packet.seqnum = ++node.seqnum_generator;
  node.add_app_packet(packet);
}
return Object.fromEntries([...due].map(([slot, nodes]) => [slot, () => nodes.forEach(report)]));
"""


def traffic(interval_s, warm_up_s):
    return {
        "APP_PACKET_PERIOD_SEC": interval_s,
        "APP_WARMUP_PERIOD_SEC": warm_up_s,
        "APP_COOLDOWN_PERIOD_SEC": DRAIN_S,
        "SIMULATION_DURATION_SEC": warm_up_s + MEASURED_S + DRAIN_S,
    }


def figures(run):
    offered = f"{run.total('app_num_tx') / MEASURED_S:.0f}/s"
    shares = f"{offered}, {run.delivery:.1%} ({run.worst_delivery:.1%})"
    return f"{shares}, {run.mean_latency_s:.2f} s, {run.duty_cycle:.1%}"


def orchestra_settings(tuning):
    """RPL and Orchestra on the export's links and channels. Nodes never drift out of sync."""
    rule = tuning["rule"].replace("sender_based", "rpl_storing")
    rules = ["eb_per_time_source", f"unicast_per_neighbor_{rule}", "default_common"]
    if tuning["ORCHESTRA_ROOT_PERIOD"]:
        rules.insert(1, "special_for_root")
    return tuning | {
        "SIMULATION_SCRIPT_FILE": "traffic.js",
        "SCHEDULING_ALGORITHM": "Orchestra",
        "ORCHESTRA_RULES": [f"orchestra_rule_{name}" for name in rules],
        "ORCHESTRA_UNICAST_SENDER_BASED": tuning["rule"] == "sender_based",
        "ROUTING_ALGORITHM": "RPL",
        "MAC_QUEUE_SIZE": 32,
        "MAC_START_JOINED": False,
        "MAC_EB_PERIOD_SEC": 4,
    }


class Bench:
    def __init__(self, network, folder):
        self.network, self.plan, self.folder = network, mesh.plan(network), folder
        self.at_risk = {1 + self.plan.ids.index(node) for node in self.plan.at_risk}

    def run(self, bundle=None, **settings):
        if bundle:
            bundle.write(self.folder)
        return tsch_sim.simulate(self.folder, **settings).without(self.at_risk)

    def checks(self):
        plan, lossless = self.plan, mesh.plan(self.network, mesh.PlanOptions(lossless=True))
        broken = replace(plan, cells=replace(plan.cells, channel=0 * plan.cells.channel))
        for name, bundle in [
            ("`--lossless`, perfect links", export_plan(lossless, "tsch-sim")),
            ("default, perfect links", export_plan(plan, "tsch-sim", perfect_links=True)),
            ("default, trace replayed", export_plan(plan, "tsch-sim", replay=self.network)),
            ("broken: all on one channel", tsch_sim_bundle(Fleet.of(broken, None), True, None)),
            ("default, mean links", export_plan(plan, "tsch-sim")),
        ]:
            run = self.run(bundle)
            shares = f"{run.delivery:.2%}", f"{run.worst_delivery:.2%}"
            yield name, run.collisions, *shares, f"{run.mean_latency_s:.2f} s"

    def tuned_orchestra(self, interval_s, tuning):
        """The quickest tuning that meets the target or, failing that, the most reliable one."""

        @cache
        def rated(items):
            settings = orchestra_settings(dict(items))
            run = self.run(**settings, **traffic(interval_s, WARM_UP_S))
            shortfalls = (max(TARGET - share, 0) for share in (run.delivery, run.worst_delivery))
            return *shortfalls, run.mean_latency_s, figures(run)

        for name, values in CHOICES.items():
            tunings = (tuning | {name: value} for value in values)
            tuning = min(tunings, key=lambda each: rated(tuple(each.items())))
        return tuning, rated(tuple(tuning.items()))[-1]

    def ours(self):
        rounds = mesh.plan(self.network, mesh.PlanOptions(max_queue=6))
        cases = [("default", self.plan, each) for each in OUR_INTERVALS_S]
        for name, plan, interval_s in [*cases, ("`--max-queue 6`", rounds, rounds.frame_s)]:
            export_plan(plan, "tsch-sim").write(self.folder)
            runs = (self.run(REPORT_AT=when, **traffic(interval_s, 1)) for when in REPORT_TIMES)
            yield name, f"{interval_s:g} s", *map(figures, runs)

    def orchestra(self):
        export_plan(self.plan, "tsch-sim").write(self.folder)
        (Path(self.folder) / "traffic.js").write_text(TRAFFIC_SCRIPT)
        tuning = {name: values[0] for name, values in CHOICES.items()}
        for interval_s in ORCHESTRA_INTERVALS_S:
            tuning, result = self.tuned_orchestra(interval_s, tuning)
            yield f"{interval_s:g} s", result, " ".join(map(str, tuning.values()))


if __name__ == "__main__":
    if tsch_sim.missing():
        sys.exit(f"skipped: {tsch_sim.missing()}")
    with tempfile.TemporaryDirectory() as scratch:
        grenoble = mesh.read_network(FIELD_DATA / "mesh" / "grenoble.k7.gz", sinks=["0"])
        bench = Bench(grenoble, scratch)
        print_table(["plan", "collisions", "delivery", "worst node", "latency"], bench.checks())
        print("\nPackets offered, delivery (of the worst node), mean latency and radio duty cycle")
        print_table(["plan", "interval", *REPORT_TIMES], bench.ours())
        print_table(["interval", "Orchestra", " ".join(CHOICES)], bench.orchestra())
