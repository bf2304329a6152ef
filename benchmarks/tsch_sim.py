"""Running TSCH-Sim, from the checkout that the environment variable TSCH_SIM names."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


def missing():
    """Why the simulator cannot be run, or ``None``."""
    if not shutil.which("node"):
        return "Node.js is not installed"
    if not (Path(os.environ.get("TSCH_SIM", "")) / "source" / "main.mjs").is_file():
        return "TSCH_SIM does not name a checkout of edi-riga/tsch-sim"
    return None


@dataclass(frozen=True)
class Run:
    """The simulator's statistics for each node, by the simulator's id."""

    nodes: dict[int, dict]

    def without(self, ids):
        return Run({node: stats for node, stats in self.nodes.items() if node not in ids})

    def total(self, name):
        return sum(stats[name] for stats in self.nodes.values())

    @property
    def collisions(self):
        return self.total("mac_rx_collision")

    @property
    def delivery(self):
        return self.total("app_num_endpoint_rx") / max(self.total("app_num_tx"), 1)

    @property
    def worst_delivery(self):
        senders = (stats for stats in self.nodes.values() if stats["app_num_tx"])
        return min(stats["app_num_endpoint_rx"] / stats["app_num_tx"] for stats in senders)

    @property
    def duty_cycle(self):
        """The mean share of the time that a joined node's radio is on."""
        return self.total("radio_duty_cycle_joined") / len(self.nodes) / 100

    @property
    def mean_latency_s(self):
        total_s = sum(sum(stats["app_latencies"]) for stats in self.nodes.values())
        return total_s / max(self.total("app_num_endpoint_rx"), 1)


def simulate(folder, **settings):
    """Run the export in ``folder``, with these entries of its configuration replaced."""
    folder = Path(folder).resolve()
    config = json.loads((folder / "config.json").read_text()) | settings
    (folder / "run.json").write_text(json.dumps(config))
    main = Path(os.environ["TSCH_SIM"]) / "source" / "main.mjs"
    subprocess.run(["node", main, folder / "run.json"], check=True, stdout=subprocess.DEVNULL)
    stats = json.loads((folder / "results" / "stats.json").read_text())["0"]
    return Run({int(node): values for node, values in stats.items() if node.isdecimal()})
