"""``mesh generate`` and ``mesh inspect``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from airthrift import api, mesh
from airthrift.cli.console import JsonOption, SeedOption, listing, print_facts, print_json, warn
from airthrift.cli.mesh_options import NetworkFile, Range

if TYPE_CHECKING:
    from airthrift.mesh.summary import Summary

app = typer.Typer()


@app.command()
def generate(
    single_link: Annotated[int, typer.Option(help="Nodes with a low-speed radio alone.")] = 24,
    multi_link: Annotated[int, typer.Option(help="Nodes with a high-speed uplink too.")] = 5,
    sinks: Annotated[int, typer.Option(help="Data centres.")] = 1,
    radio: Annotated[
        Literal["paper", "802.15.4", "wi-sun"], typer.Option(help="The link budget.")
    ] = "paper",
    side_m: Annotated[
        float | None, typer.Option(help="The side of the area. Default: the paper's density.")
    ] = None,
    range_m: Annotated[float | None, typer.Option(help="The paper radio's range (25 m).")] = None,
    layout: Annotated[
        Literal["uniform", "clustered", "corridor"], typer.Option(help="How the nodes are spread.")
    ] = "uniform",
    placement: Annotated[
        Literal["uniform", "near", "far"],
        typer.Option(help="Where multi-link nodes stand, seen from the sinks."),
    ] = "uniform",
    high_capacity: Annotated[
        int | None, typer.Option(help="Packets a slot on a high-speed link. Default: ample.")
    ] = None,
    connected: Annotated[bool, typer.Option(help="Redraw nodes that reach no sink.")] = True,
    seed: SeedOption = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the network here.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Generate a random deployment."""
    deployment = mesh.Deployment(
        single_link,
        multi_link,
        sinks,
        radio,
        side_m,
        range_m,
        layout,
        placement,
        high_capacity,
        connected,
    )
    result = api.mesh.generate(deployment, seed=seed, output=output)
    if json:
        print_json(result.to_json())
    else:
        _print_summary(result.summary, written=result.path or "nowhere; add -o FILE to keep it")


@app.command()
def inspect(file: NetworkFile, range_m: Range = None, json: JsonOption = False) -> None:
    """Summarise a network file."""
    summary = api.mesh.inspect(file, range_m=range_m)
    warn(*summary.notices)
    if json:
        print_json(summary.to_json())
    else:
        _print_summary(summary)


def _print_summary(summary: "Summary", **more: object) -> None:
    facts: dict[str, object] = {
        "nodes": f"{summary.nodes} ({summary.multi_link_nodes} multi-link)",
        "links": f"{summary.links} ({summary.high_speed_links} high-speed)",
        "sinks": listing(summary.sinks),
        "components": f"{listing(summary.components)}; {summary.isolated_nodes} isolated nodes",
        "positions": "yes" if summary.has_positions else "no",
    }
    if summary.links:
        facts["median PDR"] = summary.median_pdr
    if summary.links and not summary.sinks:
        facts["sinks"] = f"none marked; candidates: {listing(summary.sink_candidates)}"
    if summary.windows:
        channels = listing(summary.channels, 16) if summary.channels else "unknown"
        facts["trace"] = f"{summary.windows} windows; channels {channels}"
    if summary.deaf_windows:
        facts["at times deaf"] = listing(
            [f"{node} ({count} windows)" for node, count in summary.deaf_windows.items()]
        )
    print_facts(facts | more)
