"""``backscatter run`` and ``compare``."""

import time
from pathlib import Path
from typing import Annotated

import typer

from airthrift import api
from airthrift.cli import backscatter_options as options
from airthrift.cli.console import (
    JsonOption,
    SeedOption,
    print_facts,
    print_json,
    print_table,
    progress_bar,
    warn,
)
from airthrift.cli.groups import with_option_groups
from airthrift.errors import InputError

app = typer.Typer()


@app.command()
@with_option_groups
def run(
    *,
    reader: options.ReaderOption,
    target: Annotated[float, typer.Option(metavar="READS_PER_S", help="Over all tags.")],
    duration: Annotated[float, typer.Option(metavar="S", help="Seconds of link time.")] = 60.0,
    limits: options.Limits,
    reader_profile: options.ProfileOption = None,
    max_latency_s: options.LatencyOption = 2.0,
    total_only: Annotated[
        bool, typer.Option("--total-only", help="Allow weak tags to go unread, to save more.")
    ] = False,
    change: Annotated[
        list[str] | None, typer.Option(metavar="S:READS_PER_S", help="A new target from then on.")
    ] = None,
    controller: Annotated[
        str,
        typer.Option(
            help="Or rascatter, monolithic, feedback, mobirate, blink, full, FILE.py:Class."
        ),
    ] = "airthrift",
    model: options.ModelOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The log to append to, or its folder.")
    ] = None,
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Hold a read rate on the least energy, and keep a log."""
    if output is None and not json:
        output = Path(time.strftime("airthrift-run-%Y%m%d-%H%M%S.jsonl"))
    with progress_bar() as progress:
        result = api.backscatter.run(
            reader,
            target,
            duration,
            controller=controller,
            model=model,
            limits=limits.for_api(),
            reader_profile=reader_profile,
            max_latency_s=max_latency_s,
            every_tag=not total_only,
            target_changes=dict(map(_parse_change, change or [])),
            seed=seed,
            output=output,
            progress=progress,
        )
    warn(*result.notices)
    if json:
        print_json(result.to_json())
        return
    run = result.summary
    facts = {
        "run": f"{run.duration_s:.1f} s, {result.source}",
        "goodput": f"{run.reads_per_s:.1f} reads/s, {run.goodput_ratio:.0%} of the target",
        "tags": f"{run.tags_seen} seen, {run.tags_lost} lost",
        "highest power": "none" if run.max_power_dbm is None else f"{run.max_power_dbm:g} dBm",
        "carrier on": f"{run.duty_cycle:.0%} of the time",
        "RF energy": f"{run.rf_energy_j:.3g} J, {run.bits_per_rf_joule:,.0f} bits/J",
    }
    if run.supply_energy_j is not None:
        facts["supply"] = f"{run.supply_energy_j:.1f} J, {run.bits_per_supply_joule:,.0f} bits/J"
    print_facts(facts | {"log": str(result.log)})


@app.command()
def compare(
    scenario: Annotated[
        str, typer.Option(metavar="NAME", help="office, hallway, outdoor, ... or a TOML file.")
    ] = "office",
    objective: Annotated[
        float, typer.Option(help="The goodput, as a share of MobiRate's at full power.")
    ] = 0.3,
    reader_profile: options.ProfileOption = None,
    max_latency_s: options.LatencyOption = 2.0,
    controller: Annotated[
        list[str] | None, typer.Option(help="Compare only these. By default, all.")
    ] = None,
    runs: Annotated[int, typer.Option(help="Rooms, one for each seed from --seed on.")] = 5,
    duration: Annotated[float, typer.Option(metavar="S", help="Seconds in each room.")] = 120.0,
    model: options.ModelOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The HTML report, or its folder.")
    ] = None,
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Compare controllers with the oracle in simulated rooms."""
    with progress_bar() as progress:
        result = api.backscatter.compare(
            scenario,
            objective,
            controllers=controller,
            reader_profile=reader_profile,
            max_latency_s=max_latency_s,
            runs=runs,
            duration_s=duration,
            model=model,
            seed=seed,
            output=output or (None if json else "airthrift-compare.html"),
            progress=progress,
        )
    warn(*result.notices)
    if json:
        print_json(result.to_json())
        return
    energy = "RF" if result.reader_profile == "rf" else "supply"
    styles = {"goodput_ratio": ".2f", "mean_power_w": ".3f", "gain": ".2f", "score": ".3f"}
    print_table(
        ["controller", "goodput/objective", f"{energy} W", "bits/J over MobiRate", "score"],
        [
            [name, *(format(measures[key], style) for key, style in styles.items())]
            for name, measures in result.controllers.items()
        ],
    )
    print(f"\nSimulated in {runs} rooms, with 95% intervals. Report: {result.report}")


def _parse_change(text: str) -> tuple[float, float]:
    try:
        start_s, target = map(float, text.split(":"))
    except ValueError:
        raise InputError(f"--change {text!r} is not SECONDS:READS_PER_S, such as 30:50") from None
    return start_s, target
