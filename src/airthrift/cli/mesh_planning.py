"""``mesh plan`` and ``mesh verify``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from airthrift import api
from airthrift.cli import mesh_options as option
from airthrift.cli.console import (
    JsonOption,
    listing,
    print_facts,
    print_json,
    progress_bar,
    warn,
    written,
)
from airthrift.cli.groups import with_option_groups

if TYPE_CHECKING:
    from airthrift.api.mesh.planning import Planned
    from airthrift.mesh.replanning import Changes

app = typer.Typer()

_RISKS_SHOWN, _CHANGES_SHOWN = 5, 30


@app.command()
@with_option_groups
def plan(
    file: option.NetworkFile,
    settings: option.PlanSettings,
    previous: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="PLAN", help="Change this plan little; its options are the defaults."
        ),
    ] = None,
    stretch: Annotated[
        float, typer.Option(help="With --from: how much longer than a fresh frame it may be.")
    ] = 0.1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="NAME", help="Let this scheduler choose in each slot.")
    ] = None,
    output: option.OutputFolder = None,
    json: JsonOption = False,
) -> None:
    """Plan a verified, collision-free slotframe."""
    with progress_bar() as progress:
        result = api.mesh.plan(
            file,
            settings.options,
            **settings.reading,
            previous=previous,
            stretch=stretch,
            scheduler=scheduler,
            output=output,
            progress=progress,
        )
    warn(*result.network.notices)
    if json:
        print_json(result.to_json())
        return
    _print_plan(result, output)
    if result.changes:
        _print_changes(result.changes)


def _print_changes(changes: "Changes") -> None:
    print(
        f"\n{changes.added} cells added and {changes.removed} removed "
        f"({changes.share:.1%} of {changes.cells_before}), on {len(changes.nodes)} nodes"
    )
    for name, (before, after) in changes.settings.items():
        print(f"on every node, {name} changes from {before} to {after}")
    if changes.nodes:
        print_facts({node.id: node for node in changes.nodes[:_CHANGES_SHOWN]})
    if len(changes.nodes) > _CHANGES_SHOWN:
        print("and more; plan.json and --json list them all")
    if changes.share > 1:
        warn("few cells could be kept; a larger --stretch may keep more")


def _print_plan(planned: "Planned", output: Path | None) -> None:
    from airthrift.mesh.slotframe.figures import node_figures

    plan, figures = planned.plan, node_figures(planned.plan)
    facts: dict[str, object] = {
        "data slots": f"{plan.data_slots} (lower bound for these routes: {plan.lower_bound})",
        "frame": f"{plan.length} slots, {plan.frame_s:g} s, {len(plan.cells)} cells, verified",
        "channels": f"{plan.channels}, hopping over {listing(plan.hopping, 16)}",
        "sinks": listing(plan.sinks),
        "carries": f"{plan.packets_per_s:.1f} packets/s",
        "latency": f"{figures.mean_latency_s:.2f} s mean, {figures.max_latency_s:.2f} s worst",
        "duty cycle": f"{figures.mean_duty_cycle:.1%} mean, {figures.max_duty_cycle:.1%} highest",
        "bottleneck": plan.bottlenecks[0] if plan.bottlenecks else "none",
        "single points of failure": listing(
            [f"{each.node} (cuts off {each.cuts_off})" for each in planned.failure_points], 5
        ),
        "unreachable": listing(plan.unreachable),
        "at risk": listing(plan.at_risk)
        if plan.delivery
        else "not assessed, as no loss is assumed",
    }
    facts |= {f"  {risk.node}": risk.cause for risk in plan.risks[:_RISKS_SHOWN]}
    if plan.analysis_only:
        facts["analysis only"] = f"a {plan.technology} network cannot load a cell schedule"
    print_facts(facts | written(output, "plan.json"))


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
