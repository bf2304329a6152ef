"""The paper's experiment as Markdown, with paired differences.

airthrift sweep studies/hetgnn.toml -o hetgnn-results
python -m benchmarks.learned_paper hetgnn-results
"""

import sys
from pathlib import Path

import polars as pl

from airthrift.statistics import estimate
from benchmarks.harness import print_table

MEASURES = {
    "throughput": ".0f",
    "scheduled_data": ".0f",
    "capacity_violation": ".2f",
    "interference_violation": ".3f",
}
TITLES = [name.replace("_", " ") for name in MEASURES]


def cell(values, style):
    mean, half_width, _ = estimate(values.to_numpy())
    return f"{mean:{style}} ± {half_width:{style.lstrip('+')}}" if values.abs().max() else "0"


def level_rows(table):
    """Intervals are over deployments, each a mean over the training seeds."""
    keys = ["output", "model"]
    means = table.group_by(*keys, "seed", maintain_order=True).agg(pl.col(*MEASURES).mean())
    for key, rows in means.sort("output", descending=True, maintain_order=True).group_by(
        keys, maintain_order=True
    ):
        yield *key[::-1], *(cell(rows[name], style) for name, style in MEASURES.items())


def difference_rows(table):
    """HetGNN's raw output minus another's. Intervals are over trainings, the larger uncertainty."""
    raw = table.filter(output="raw")
    means = raw.group_by("placement", "model", "training_seed").agg(pl.col(*MEASURES).mean())
    means = means.sort("training_seed")
    for placement in ("near", "far"):
        ours = means.filter(placement=placement, model="hetgnn")
        for model in ("cnn", "homgnn", "no-types", "no-meta-paths"):
            other = means.filter(placement=placement, model=model)
            changes = ((ours[name] - other[name]) / other[name].mean() for name in MEASURES)
            yield placement, model, *(cell(change, "+.1%") for change in changes)


def main(folder):
    table = pl.read_parquet(Path(folder) / "results.parquet")
    for placement in ("near", "far"):
        print_table([placement, "output", *TITLES], level_rows(table.filter(placement=placement)))
    print_table(["placement", "HetGNN against", *TITLES], difference_rows(table))


if __name__ == "__main__":
    main(*sys.argv[1:])
