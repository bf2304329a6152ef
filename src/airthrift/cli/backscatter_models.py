"""``backscatter collect``, ``train``, ``evaluate`` and ``predict``."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from airthrift import api
from airthrift.cli import backscatter_options as options
from airthrift.cli.console import (
    JsonOption,
    SeedOption,
    print_json,
    print_table,
    progress_bar,
    warn,
)
from airthrift.cli.groups import with_option_groups
from airthrift.errors import InputError

app = typer.Typer()

_DATA_HELP = "Samples: from `collect`, a CSV sweep, or the RAScatter authors' folder or archive."
_ERROR_TITLES = ["amplitude error", "undershoots", "rate right"]
_StepsOption = Annotated[int, typer.Option(help="Gradient steps for RAScatter's network.")]


@app.command()
@with_option_groups
def collect(
    *,
    reader: options.ReaderOption,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The samples, as .json or .csv.")
    ] = None,
    levels: Annotated[int, typer.Option(help="How many powers to try.")] = 16,
    dwell_s: Annotated[
        float | None, typer.Option(help="Time at each power and rate: 0.5, or 5 for a WISP.")
    ] = None,
    rounds: Annotated[int, typer.Option(help="Sweeps; in the simulator, each in a new room.")] = 1,
    limits: options.Limits,
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Sweep a reader's power and rates for training samples."""
    with progress_bar() as progress:
        result = api.backscatter.collect(
            reader,
            output or (None if json else time.strftime("airthrift-samples-%Y%m%d-%H%M%S.json")),
            levels=levels,
            dwell_s=dwell_s,
            rounds=rounds,
            limits=limits.for_api(),
            seed=seed,
            progress=progress,
        )
    if json:
        print_json(result.to_json())
        return
    print_table(
        ["position", "power (dBm)", "best rate", "reads/s"],
        [
            [
                row["position"],
                f"{row['power_dbm']:.2f}",
                row["encoding"],
                f"{row['reads_per_s']:.1f}",
            ]
            for row in result.sweep
        ],
    )
    print(f"\n{result.samples} samples ({result.source}) are in {result.output}")


@app.command()
def train(
    data: Annotated[list[Path], typer.Argument(help=_DATA_HELP)],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The model file.")] = None,
    steps: _StepsOption = 3000,
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Train airthrift's model and RAScatter's network on samples."""
    if output is None and not json:
        raise InputError("name the model file to write with -o")
    with progress_bar() as progress:
        result = api.backscatter.train(data, output, steps=steps, seed=seed, progress=progress)
    warn(*result.notices)
    if json:
        print_json(result.to_json())
        return
    rows = [[name, *_error_cells(errors)] for name, errors in result.errors.items()]
    print_table(["on its own samples", *_ERROR_TITLES], rows)
    print(f"\n{result.output} is trained on {result.samples} samples, {result.positions} positions")


@app.command()
def evaluate(
    files: Annotated[list[str], typer.Argument(metavar="[MODEL] DATA", help=_DATA_HELP)],
    steps: _StepsOption = 3000,
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Test a model on samples.

    MODEL is a file, or "shipped". Without one, train with each position held out.
    """
    if len(files) > 2:
        raise InputError(f"evaluate takes DATA, or MODEL and DATA, not {len(files)} files")
    model = files[0] if len(files) == 2 else None
    with progress_bar() as progress:
        result = api.backscatter.evaluate(
            model, files[-1], steps=steps, seed=seed, progress=progress
        )
    warn(*result.notices)
    if json:
        print_json(result.to_json())
        return
    rows = []
    for name, errors in result.errors.items():
        own = [row for row in result.positions if row["predictor"] == name]
        rows += [[name, row["position"], *_error_cells(row)] for row in own]
        rows.append([name, "all", *_error_cells(errors)])
    print_table(["predictor", "held out" if result.held_out else "position", *_ERROR_TITLES], rows)


@app.command()
def predict(
    model: Annotated[str, typer.Argument(help='A model from `train`, or "shipped".')],
    data: Annotated[Path, typer.Argument(help=_DATA_HELP)],
    network: Annotated[
        bool, typer.Option("--network", help="Ask RAScatter's network, not airthrift's model.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Give the amplitude and rate that reach each sample's goodput."""
    result = api.backscatter.predict(model, data, network=network)
    warn(*result.notices)
    if json:
        print_json(result.to_json())
        return
    rows = [
        [row["sample"], f"{row['amplitude']:.3f}", row["encoding"]] for row in result.predictions
    ]
    print_table(["sample", "amplitude", "rate"], rows)


def _error_cells(errors: Mapping[str, float]) -> list[str]:
    return [f"{errors[key]:.1%}" for key in ("amplitude_error", "undershoot", "rate_accuracy")]
