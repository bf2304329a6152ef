"""The Grenoble plan in TSCH-Sim, and its Orchestra: ``python benchmarks/mesh_tsch_sim.py``.

Set TSCH_SIM to an unmodified checkout. Orchestra is tuned anew for each load, one setting at a
time, on the very run that it is judged by. Nodes at risk send, but count for neither side.
"""

import sys
import tempfile
from dataclasses import replace
from functools import cache

import tsch_sim
from harness import FIELD_DATA, print_table

from airthrift import mesh
from airthrift.mesh.export import export_plan
from airthrift.mesh.export.motes import Fleet
from airthrift.mesh.export.tsch_sim import tsch_sim_bundle

TARGET = 0.99
INTERVALS_S = (10.0, 3.0, 2.0, 1.54, 1.1)
WARM_UP_S, MEASURED_S, DRAIN_S = 600, 200, 20
REPORT_TIMES = ("random", "frame start", "first cell")
CHOICES = {
    "rule": ("rpl_ns", "rpl_storing", "sender_based", "link_based"),
    "ORCHESTRA_UNICAST_PERIOD": (3, 2, 5, 7),
    "ORCHESTRA_ROOT_PERIOD": (3, 0, 2, 5, 7),
    "ORCHESTRA_COMMON_SHARED_PERIOD": (61, 31, 127),
    "MAC_MAX_BE": (2, 3, 5),
    "MAC_MAX_RETRIES": (31, 7),
    "MAC_QUEUE_SIZE": (32, 8),
}


def traffic(interval_s, warm_up_s):
    return {
        "APP_PACKET_PERIOD_SEC": interval_s,
        "APP_WARMUP_PERIOD_SEC": warm_up_s,
        "APP_COOLDOWN_PERIOD_SEC": DRAIN_S,
        "SIMULATION_DURATION_SEC": warm_up_s + MEASURED_S + DRAIN_S,
    }


def figures(run):
    return f"{run.delivery:.1%}, {run.mean_latency_s:.2f} s, {run.duty_cycle:.1%}"


def orchestra_settings(tuning, nodes):
    """RPL and Orchestra on the export's links and channels. Nodes never drift out of sync."""
    rule = tuning["rule"].replace("sender_based", "rpl_storing")
    rules = ["eb_per_time_source", f"unicast_per_neighbor_{rule}", "default_common"]
    if tuning["ORCHESTRA_ROOT_PERIOD"]:
        rules.insert(1, "special_for_root")
    return tuning | {
        "SIMULATION_SCRIPT_FILE": None,
        "SCHEDULING_ALGORITHM": "Orchestra",
        "ORCHESTRA_RULES": [f"orchestra_rule_{name}" for name in rules],
        "ORCHESTRA_UNICAST_SENDER_BASED": tuning["rule"] == "sender_based",
        "ROUTING_ALGORITHM": "RPL",
        "MAC_START_JOINED": False,
        "MAC_EB_PERIOD_SEC": 4,
        "MAC_KEEPALIVE_TIMEOUT_SEC": 60,
        "APP_PACKETS_GENERATE_ALWAYS": True,
        "NODE_TYPES": [{"NAME": "node", "COUNT": nodes, "APP_PACKETS": {"TO_ID": 1}}],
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
            settings = orchestra_settings(dict(items), len(self.plan.ids))
            run = self.run(**settings, **traffic(interval_s, WARM_UP_S))
            return -min(run.delivery, TARGET), run.mean_latency_s, figures(run)

        for name, values in CHOICES.items():
            tunings = (tuning | {name: value} for value in values)
            tuning = min(tunings, key=lambda each: rated(tuple(each.items())))
        return tuning, rated(tuple(tuning.items()))[-1]

    def ours(self):
        rounds = mesh.plan(self.network, mesh.PlanOptions(max_queue=6))
        cases = [("default", self.plan, each) for each in (*INTERVALS_S, self.plan.frame_s)]
        for name, plan, interval_s in [*cases, ("`--max-queue 6`", rounds, rounds.frame_s)]:
            export_plan(plan, "tsch-sim").write(self.folder)
            runs = (self.run(REPORT_AT=when, **traffic(interval_s, 1)) for when in REPORT_TIMES)
            yield name, f"{interval_s:g} s", *map(figures, runs)

    def orchestra(self):
        export_plan(self.plan, "tsch-sim").write(self.folder)
        tuning = {name: values[0] for name, values in CHOICES.items()}
        for interval_s in (*INTERVALS_S, self.plan.frame_s):
            tuning, result = self.tuned_orchestra(interval_s, tuning)
            yield f"{interval_s:g} s", result, " ".join(map(str, tuning.values()))


if __name__ == "__main__":
    if tsch_sim.missing():
        sys.exit(f"skipped: {tsch_sim.missing()}")
    with tempfile.TemporaryDirectory() as scratch:
        grenoble = mesh.read_network(FIELD_DATA / "mesh" / "grenoble.k7.gz", sinks=["0"])
        bench = Bench(grenoble, scratch)
        print_table(["plan", "collisions", "delivery", "worst node", "latency"], bench.checks())
        print("\nDelivery, mean latency and radio duty cycle")
        print_table(["plan", "interval", *REPORT_TIMES], bench.ours())
        print_table(["interval", "Orchestra", " ".join(CHOICES)], bench.orchestra())
