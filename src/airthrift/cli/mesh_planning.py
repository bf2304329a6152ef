"""``mesh plan`` and ``mesh verify``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from airthrift import api, mesh
from airthrift.cli import mesh_options as option
from airthrift.cli.console import (
    JsonOption,
    SeedOption,
    listing,
    print_facts,
    print_json,
    progress_bar,
    warn,
)

if TYPE_CHECKING:
    from airthrift.mesh.slotframe import Plan

app = typer.Typer()

_RISKS_SHOWN = 5


@app.command()
def plan(
    file: option.NetworkFile,
    sinks: option.Sinks = None,
    channels: option.Channels = None,
    routes: option.Routing = "balanced",
    metric: option.Metric = "etx",
    interference: option.Interference = "acknowledged",
    lossless: option.Lossless = False,
    range_m: option.Range = None,
    interference_range_m: option.InterferenceRange = None,
    delivery: option.Delivery = 0.99,
    max_attempts: option.MaxAttempts = 32,
    hopping: option.Hopping = None,
    slot_ms: option.SlotLength = 10.0,
    interval_s: option.Interval = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="NAME", help="Let this scheduler choose in each slot.")
    ] = None,
    seed: SeedOption = 0,
    output: option.OutputFolder = None,
    json: JsonOption = False,
) -> None:
    """Plan a verified, collision-free slotframe."""
    options = mesh.PlanOptions(
        channels=channels,
        hopping=option.parse_hopping(hopping),
        routes=routes,
        metric=metric,
        interference=interference,
        lossless=lossless,
        delivery=delivery,
        max_attempts=max_attempts,
        slot_ms=slot_ms,
        interval_s=interval_s,
        seed=seed,
    )
    with progress_bar() as progress:
        result = api.mesh.plan(
            file,
            options,
            sinks=sinks or (),
            range_m=range_m,
            interference_range_m=interference_range_m,
            scheduler=scheduler,
            output=output,
            progress=progress,
        )
    warn(*result.network.notices)
    if json:
        print_json(result.to_json())
    else:
        print_plan(result.plan, output)


def print_plan(plan: "Plan", output: Path | None) -> None:
    """Print a plan's main figures, and where it was written."""
    from airthrift.mesh.slotframe.figures import node_figures

    figures = node_figures(plan)
    facts: dict[str, object] = {
        "data slots": f"{plan.data_slots} (lower bound for these routes: {plan.lower_bound})",
        "frame": f"{plan.length} slots, {plan.frame_s:g} s, {len(plan.cells)} cells, verified",
        "channels": f"{plan.channels}, hopping over {listing(plan.hopping, 16)}",
        "sinks": listing(plan.sinks),
        "carries": f"{plan.packets_per_s:.1f} packets/s",
        "latency": f"{figures.mean_latency_s:.2f} s mean, {figures.max_latency_s:.2f} s worst",
        "duty cycle": f"{figures.mean_duty_cycle:.1%} mean, {figures.max_duty_cycle:.1%} highest",
        "bottleneck": plan.bottlenecks[0] if plan.bottlenecks else "none",
        "unreachable": listing(plan.unreachable),
        "at risk": listing(plan.at_risk)
        if plan.delivery
        else "not assessed, as no loss is assumed",
    }
    facts |= {f"  {risk.node}": risk.cause for risk in plan.risks[:_RISKS_SHOWN]}
    if plan.analysis_only:
        facts["analysis only"] = f"a {plan.technology} network cannot load a cell schedule"
    facts["written"] = (
        f"{output / 'plan.json'}, {output / 'report.html'}"
        if output
        else "nothing; add -o DIR for the plan and its report"
    )
    print_facts(facts)


@app.command()
def verify(
    file: option.NetworkFile,
    plan: option.PlanFile,
    range_m: option.Range = None,
    interference_range_m: option.InterferenceRange = None,
    interference: Annotated[
        Literal["acknowledged", "receiver"] | None, typer.Option(help="Default: the plan's rule.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Check a plan against a network; exit 1 if it fails."""
    verdict = api.mesh.verify(
        file,
        plan,
        range_m=range_m,
        interference_range_m=interference_range_m,
        interference=interference,
    )
    warn(*verdict.faults, label="fault")
    if json:
        print_json(verdict.to_json())
    elif verdict.valid:
        print(
            f"valid: {verdict.cells} cells, no collision, and every planned packet reaches a sink"
        )
    raise typer.Exit(0 if verdict.valid else 1)
