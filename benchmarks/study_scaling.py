"""One worker against two, start-up included: ``python -m benchmarks.study_scaling``."""

import tempfile
from pathlib import Path

from benchmarks.harness import print_table, run_command

STUDY = """
task = "mesh.simulate"
seeds = {seeds}
grid = {{ single_link = 100, slots = 40000, scheduler = "maxweight", load = [0.7, 0.9] }}
"""


def seconds(path, seeds, workers):
    path.write_text(STUDY.format(seeds=seeds))
    return run_command("sweep", path, "--workers", workers, "--json").wall_s


def row(path, seeds):
    one, two = (seconds(path, seeds, workers) for workers in (1, 2))
    return f"{2 * seeds:,}", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder) / "study.toml"
        seconds(study, 1, 1)  # fills the kernel cache
        rows = [row(study, seeds) for seeds in (100, 1000)]
    print_table(["runs", "one worker", "two workers", "ratio"], rows)
