"""The tables of docs/backscatter-results.md, from the study in studies/rascatter.toml.

    python -m benchmarks.backscatter_paper FOLDER

The study runs into FOLDER, or is resumed from it. A cell is a mean with its 95% interval; rooms
that share a seed are averaged first, since they share their random draws.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from airthrift import api
from airthrift.statistics import estimate
from benchmarks.harness import FIELD_DATA, print_table

STUDY = Path(__file__).parents[1] / "studies" / "rascatter.toml"
OBJECTIVES = (0.2, 0.3, 0.5, 0.7, 0.9)
ADAPTATION, MOVE = "B: power adaptation", "a move to an unseen room"
PAPER_GAINS = [
    (ADAPTATION, 0.3, {"office": "3.5", "hallway": "up to 5", "outdoor": "over 3.5"}),
    ("C: distance", 0.9, {"near": "over 1.5", "medium": "1.3", "far": "1.2-1.3"}),
    ("D: many tags", 0.9, {f"tags-{count}": "over 1.5" for count in (1, 5, 10)}),
    ("D: many tags", 0.9, {"tags-15": "over 2"}),
    ("E: mobility", 0.3, dict.fromkeys(("linear", "circular", "zigzag"), "3.5")),
    ("F: surrounding objects", 0.9, {"metal": "1.5", "blocked": "1.5"}),
]


def over_seeds(rows, measure):
    by_seed = defaultdict(list)
    for row in rows:
        if row[measure] is not None:
            by_seed[row["seed"]].append(row[measure])
    return estimate(np.mean(values) for values in by_seed.values())


def cell(rows, measure, style=".3f"):
    return format(over_seeds(rows, measure), style)


def paired(ours, theirs, measure, combine):
    """A measure of two controllers, combined room by room."""
    return [
        {"seed": one["seed"], "pair": combine(one[measure], other[measure])}
        for one, other in zip(ours, theirs, strict=True)
        if one[measure] and other[measure]
    ]


def scores(pick):
    yield (
        "energy",
        "objective",
        "airthrift delivers (worst run)",
        "airthrift's score",
        "rascatter's score",
        "ratio of shortfalls",
    )
    cases = [("RF", ADAPTATION, each) for each in OBJECTIVES]
    for energy, experiment, objective in cases + [("M5e", "battery", x) for x in (0.2, 0.3, 0.9)]:
        ours, theirs = (
            pick(experiment, objective=objective, controller=name)
            for name in ("airthrift", "rascatter")
        )
        own_gap, their_gap = (1 - over_seeds(rows, "score").mean for rows in (ours, theirs))
        delivered = f"{cell(ours, 'goodput_ratio')} ({min(x['goodput_ratio'] for x in ours):.3f})"
        figures = cell(ours, "score"), cell(theirs, "score"), f"{own_gap / their_gap:.2f}"
        yield energy, f"{objective:.0%}", delivered, *figures


def baselines(pick):
    names = ("airthrift", "rascatter", "monolithic", "feedback")
    names += ("mobirate-lowered", "blink-lowered", "mobirate")
    yield "objective", *names
    for objective in OBJECTIVES:
        groups = (
            pick("B: other baselines", objective=objective, controller=name) for name in names
        )
        yield f"{objective:.0%}", *(cell(rows, "score") for rows in groups)


def battery(pick):
    yield (
        "controller",
        "goodput / objective",
        "supply (W)",
        "bits per supply joule, over rascatter's",
    )
    theirs = pick("battery", objective=0.3, controller="rascatter")
    for name in ("airthrift", "oracle", "rascatter", "feedback", "mobirate"):
        rows = pick("battery", objective=0.3, controller=name)
        gain = cell(paired(rows, theirs, "bits_per_supply_joule", np.divide), "pair", ".2f")
        yield name, cell(rows, "goodput_ratio", ".2f"), cell(rows, "mean_power_w", ".2f"), gain


def moves(pick):
    yield "controller", "objective", "on target in 5 s", "in 25 s", "steady in 5 s", "later error"
    measures = ("reached_in_5_s", "reached_in_25_s", "settled_in_5_s", "late_error")
    cases = [("airthrift", {"objective": each}) for each in (0.3, 0.6, 0.9)]
    cases += [(name, {}) for name in ("airthrift", "rascatter", "feedback", "mobirate-lowered")]
    for name, where in cases:
        rows = pick(MOVE, controller=name, **where)
        label = f"{where['objective']:.0%}" if where else "all three"
        yield name, label, *(cell(rows, measure, ".0%") for measure in measures)


def crowds(pick):
    yield (
        "scenario",
        "energy",
        "delivered",
        "bits per joule, over MobiRate's",
        "score",
        "tags missed, all runs",
    )
    for place in ("tags-5", "tags-15", "shelf", "pallet"):
        for profile in ("rf", "m5e"):
            rows = pick("crowds and passive tags", scenario=place, reader_profile=profile)
            figures = cell(rows, "goodput_ratio"), cell(rows, "gain", ".2f"), cell(rows, "score")
            yield place, profile, *figures, sum(row["tags_missed"] for row in rows)


def gains(pick):
    yield (
        "section",
        "scenario",
        "objective",
        "the paper",
        "rascatter",
        "airthrift",
        "BLINK",
        "rascatter delivers",
        "its added delay (ms)",
    )
    for experiment, objective, papers in PAPER_GAINS:
        for place, paper in papers.items():
            theirs, ours, blink, base = (
                pick(experiment, scenario=place, objective=objective, controller=name)
                for name in ("rascatter", "airthrift", "blink", "mobirate")
            )
            delays = paired(theirs, base, "mean_delay_s", lambda one, other: 1e3 * (one - other))
            figures = [cell(rows, "gain", ".2f") for rows in (theirs, ours, blink)]
            figures += [cell(theirs, "goodput_ratio", ".2f"), cell(delays, "pair", ".0f")]
            yield experiment[0], place, f"{objective:.0%}", paper, *figures


def networks(pick):
    yield (
        "network",
        "weights",
        "amplitude error",
        "rate right",
        "falls with goodput",
        "falls with delay",
    )
    groups = {
        "the paper's: 2 CONV, 3 FC": pick("ablation: weighting", weighting=True),
        "no weighting": pick("ablation: weighting", weighting=False),
        "no penalties": pick("ablation: monotonicity"),
        "monolithic": pick("ablation: modularity"),
    }
    for conv in 1, 4:
        groups[f"{conv} CONV, 1 FC"] = pick("A: complexity", conv_layers=conv)
    groups["1 CONV, 6 FC"] = pick("A: depth")
    measures = ("amplitude_error", "rate_accuracy", "goodput_violations", "delay_violations")
    for label, rows in groups.items():
        yield (
            label,
            rows[0]["weights"],
            *(cell(rows, x, ".1%") for x in measures),
        )


def tunings(pick):
    yield "setting", "scenario, objective", "score", "goodput off target", "refinements"
    axes = {"refinement threshold": "threshold", "refinement in an untrained room": "refinement"}
    axes |= {"optimiser step": "step_share", "optimiser rounds": "max_rounds"}
    for experiment, axis in axes.items():
        for value in dict.fromkeys(row[axis] for row in pick(f"B: {experiment}")):
            rows = pick(f"B: {experiment}", **{axis: value})
            figures = (
                cell(rows, "score"),
                cell(rows, "goodput_error", ".0%"),
                cell(rows, "refinements", ".1f"),
            )
            yield (
                f"{axis} = {value}",
                f"{rows[0]['scenario']}, {rows[0]['objective']:.0%}",
                *figures,
            )


def motion(pick):
    yield (
        "controller",
        "error in motion",
        "variation",
        "on target 5 s after a stop",
        "in an untrained room in 25 s",
    )
    columns = [("goodput in motion", "late_error"), ("goodput in motion", "variation")]
    columns += [
        ("after a stop", "reached_in_5_s"),
        ("moving in an untrained room", "reached_in_25_s"),
    ]
    for name in ("rascatter", "airthrift", "mobirate-lowered"):
        yield name, *(cell(pick(f"E: {part}", controller=name), x, ".0%") for part, x in columns)


def field(_):
    result = api.backscatter.evaluate(
        None, FIELD_DATA / "backscatter" / "rascatter-measurements.tar.gz"
    )

    def both(errors):
        return f"{errors['amplitude_error']:.1%} ({errors['undershoot']:.0%})"

    yield "held out", *result.errors
    for position in dict.fromkeys(row["position"] for row in result.positions):
        yield position, *(both(row) for row in result.positions if row["position"] == position)
    yield "all", *map(both, result.errors.values())


def main():
    table = api.sweep(STUDY, output=sys.argv[1]).table

    def pick(experiment, **where):
        return table.filter(experiment=experiment, **where).to_dicts()

    parts = [scores, baselines, battery, moves, crowds, gains, networks, tunings, motion]
    for part in parts + [field] * FIELD_DATA.is_dir():
        titles, *rows = part(pick)
        print_table(titles, rows)


if __name__ == "__main__":
    main()
