"""``mesh export`` and ``mesh upgrade``."""

from itertools import pairwise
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
    print_table,
    progress_bar,
    warn,
)
from airthrift.cli.groups import with_option_groups
from airthrift.errors import CheckError

if TYPE_CHECKING:
    from airthrift.mesh.placement import Advice

app = typer.Typer()


@app.command()
def export(
    plan: option.PlanFile,
    to: Annotated[
        Literal["contiki-ng", "riot", "tsch-sim", "csv"], typer.Option(help="What loads the files.")
    ],
    addresses: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of id,address with each EUI-64.")
    ] = None,
    perfect_links: Annotated[
        bool, typer.Option("--perfect-links", help="Let TSCH-Sim's links lose nothing.")
    ] = False,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Let TSCH-Sim's links follow this trace.")
    ] = None,
    output: option.OutputFolder = None,
    json: JsonOption = False,
) -> None:
    """Turn a plan into firmware sources, a simulation or tables."""
    result = api.mesh.export(
        plan, to, addresses=addresses, perfect_links=perfect_links, replay=replay, output=output
    )
    warn(*result.bundle.notices)
    if json:
        print_json(result.to_json())
    else:
        print_facts(
            {
                "for": result.bundle.firmware,
                "files": listing(list(result.bundle.files), 6),
                "written": f"to {output}" if output else "nothing; add -o DIR to keep them",
            }
        )


@app.command()
@with_option_groups
def upgrade(
    file: option.NetworkFile,
    *,
    count: Annotated[
        int | None, typer.Option(help="Second radios to add. Default: as --interval-s needs.")
    ] = None,
    settings: option.PlanSettings,
    output: option.OutputFolder = None,
    json: JsonOption = False,
) -> None:
    """Choose the nodes that should get a second radio."""
    with progress_bar() as progress:
        result = api.mesh.upgrade(
            file, count, settings.options, **settings.reading, output=output, progress=progress
        )
    advice = result.advice
    warn(*advice.network.notices)
    if json:
        print_json(result.to_json())
    else:
        _print_advice(advice, output)
    if not advice.carries_interval:
        raise CheckError(
            f"with {len(advice.chosen.nodes)} upgrades the shortest interval possible is "
            f"{advice.chosen.frame_s:g} s; {advice.interval_s:g} s needs {_needed(advice)}"
        )


def _needed(advice: "Advice") -> str:
    most = len(advice.steps[-1].nodes)
    return str(len(advice.needed.nodes)) if advice.needed else f"more than {most} can give"


def _print_advice(advice: "Advice", output: Path | None) -> None:
    before, chosen = advice.before, advice.chosen
    facts: dict[str, object] = {
        "upgrade": listing(chosen.nodes, len(chosen.nodes)),
        "data slots": f"{before.data_slots} -> {chosen.data_slots}",
        "transmissions": f"{before.transmissions} -> {chosen.transmissions} a frame",
    }
    if advice.interval_s is not None:
        facts[f"needed for {advice.interval_s:g} s"] = _needed(advice)
    facts["written"] = f"to {output}" if output else "nothing; add -o DIR for the plan and its map"
    print_facts(facts)
    print()
    saved = ["", *(old.data_slots - new.data_slots for old, new in pairwise(advice.steps))]
    print_table(
        ["upgrades", "data slots", "saved", "interval (s)", "transmissions"],
        (
            (len(step.nodes), step.data_slots, slots, f"{step.frame_s:g}", step.transmissions)
            for step, slots in zip(advice.steps, saved, strict=True)
        ),
    )
