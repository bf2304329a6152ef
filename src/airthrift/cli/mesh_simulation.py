"""``mesh simulate`` and ``mesh compare``."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from airthrift import api
from airthrift.cli import mesh_options as option
from airthrift.cli.console import (
    JsonOption,
    SeedOption,
    listing,
    print_facts,
    print_json,
    print_table,
    progress_bar,
    warn,
    written,
)
from airthrift.cli.groups import with_option_groups
from airthrift.cli.mesh_options import RunSetup

if TYPE_CHECKING:
    from airthrift.api.mesh.simulation import Simulated

app = typer.Typer()

_NAMES = (
    "hetgnn, greedy, local-greedy, search, exact, maxweight, backpressure, near-sink, csma, "
    "hetgnn-paper, gnn, gnn-3, a trained model's folder, or FILE.py:CLASS."
)


@dataclass(frozen=True)
class _Conditions:
    load: Annotated[
        float | None, typer.Option(help="1 is the most that the routes can carry. Default: 0.9.")
    ] = None
    slots: Annotated[int | None, typer.Option(help="The length of a run. Default: 10,000.")] = None
    traffic: Annotated[
        Literal["poisson", "periodic", "bursty", "paper"] | None,
        typer.Option(help="Default: poisson."),
    ] = None
    buffer: Annotated[
        int | None, typer.Option(help="Packets that a node holds. Default: 1,000.")
    ] = None
    retries: Annotated[int | None, typer.Option(help="Retries on a hop. Default: no limit.")] = None
    wait_limit: Annotated[int | None, typer.Option(help="Slots a packet may wait for one hop.")] = (
        None
    )
    fading: Annotated[
        float | None,
        typer.Option(metavar="PACKETS", help="Let capacity fade around so many packets a slot."),
    ] = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@app.command()
@with_option_groups
def simulate(
    file: option.NetworkFile,
    setup: RunSetup,
    conditions: _Conditions,
    scheduler: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"The default is the first of {_NAMES}")
    ] = None,
    plan: Annotated[
        Path | None, typer.Option("--plan", metavar="PLAN", help="Run this saved plan instead.")
    ] = None,
    drop_late: Annotated[
        bool, typer.Option("--drop-late", help="With a plan, drop packets that miss their frame.")
    ] = False,
    seed: SeedOption = 0,
    output: option.OutputFolder = None,
    json: JsonOption = False,
) -> None:
    """Run a scheduler or a saved plan, slot by slot."""
    with progress_bar() as progress:
        result = api.mesh.simulate(
            file,
            scheduler,
            setup.for_api(),
            plan=plan,
            drop_late=drop_late,
            seed=seed,
            output=output,
            progress=progress,
            **conditions.given(),
        )
    warn(*result.notices)
    if json:
        print_json(result.to_json())
    else:
        print_facts(_run_facts(result) | written(output, "simulation.json"))


@app.command()
@with_option_groups
def compare(
    file: option.NetworkFile,
    setup: RunSetup,
    conditions: _Conditions,
    schedulers: Annotated[
        list[str] | None,
        typer.Option("--scheduler", metavar="NAME", help=f"Repeat; the baseline first. {_NAMES}"),
    ] = None,
    runs: Annotated[int, typer.Option(help="Runs of each scheduler.")] = 10,
    seed: SeedOption = 0,
    output: option.OutputFolder = None,
    json: JsonOption = False,
) -> None:
    """Compare schedulers on the same arrivals and losses."""
    with progress_bar() as progress:
        result = api.mesh.compare(
            file,
            schedulers,
            setup.for_api(),
            runs=runs,
            seed=seed,
            output=output,
            progress=progress,
            **conditions.given(),
        )
    warn(*result.notices)
    if json:
        print_json(result.to_json())
    else:
        titles, *rows = result.comparison.table()
        print_table(titles, rows)
        basis = f"{result.setting['basis']}; means of {runs} runs with 95% intervals"
        print_facts({"basis": basis} | written(output, "comparison.json"))


def _run_facts(result: "Simulated") -> dict[str, object]:
    run, setting = result.outcome, result.setting
    facts: dict[str, object] = {
        "scheduler": f"{result.scheduler}, {setting['basis']} for {run.slots:,} slots",
        "packets": f"{run.offered:,} offered, {run.delivered:,} delivered, "
        f"{run.dropped:,} dropped, {run.backlog:,} still queued",
        "throughput": f"{run.throughput:.4g} packets a slot",
        "delay": f"{run.mean_delay_slots:.2f} slots mean, {run.p50_delay_slots} median, "
        f"{run.p95_delay_slots} p95, {run.p99_delay_slots} p99",
        "fairness": f"{run.fairness:.4f}; the worst node delivers {run.worst_node_delivery:.1%}",
        "collisions": f"{run.collisions:,} of {run.transmissions:,} transmissions",
        "unreachable": listing(setting["unreachable"]),
    }
    if "frames" in setting:
        shares = sorted((row["on_time"] / row["offered"], row["id"]) for row in result.node_rows())
        facts["within a frame"] = listing([f"{node}: {share:.1%}" for share, node in shares], 6)
    else:
        facts["violations"] = (
            f"{run.interference_violation:.3g} interfering pairs and "
            f"{run.capacity_violation:.3g} packets over capacity a slot"
        )
        facts["load 1"] = f"{setting['load_1_packets_per_slot']:.4g} packets a slot in all"
    return facts
