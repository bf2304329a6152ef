"""``demo``."""

from pathlib import Path
from typing import Annotated

import typer

from airthrift import api
from airthrift.cli.console import JsonOption, SeedOption, print_json, progress_bar, warn

app = typer.Typer()


@app.command()
def demo(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Default: airthrift-demo.")
    ] = None,
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Plan a generated mesh and run a simulated RFID reader."""
    with progress_bar() as progress:
        folder = output or (None if json else Path("airthrift-demo"))
        shown = api.demo(folder and folder.resolve(), seed=seed, progress=progress)
    warn(*shown.notices)
    if json:
        print_json(shown.to_json())
        return
    print(
        f"mesh: a generated network of {shown.nodes} nodes\n"
        f"  {shown.data_slots} data slots, verified; the lower bound is {shown.lower_bound}, "
        f"and shortest routes need {shown.shortest_route_slots}\n"
        f"  report: {shown.mesh_report}\n"
        "backscatter: a simulated reader in an office\n"
        f"  {shown.reads_per_s:.2f} reads/s for a target of {shown.target_reads_per_s:g}\n"
        f"  for 30% of its top goodput it draws {shown.supply_w['airthrift']:.1f} W, against "
        f"{shown.supply_w['rascatter']:.1f} W with RAScatter and "
        f"{shown.supply_w['mobirate']:.1f} W at full power\n"
        f"  report: {shown.backscatter_report}"
    )
