"""The arguments that several mesh commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from airthrift.errors import InputError

NetworkFile = Annotated[
    Path, typer.Argument(metavar="FILE", help="A topology export, trace or position table.")
]
PlanFile = Annotated[Path, typer.Argument(metavar="PLAN", help="A plan.json, or its folder.")]
OutputFolder = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="Write the results here.")
]
Sinks = Annotated[
    list[str] | None,
    typer.Option("--sink", metavar="ID", help="A sink; repeat for more. Default: the file's own."),
]
Range = Annotated[
    float | None, typer.Option(help="Link the nodes of a position table within this range.")
]
InterferenceRange = Annotated[
    float | None, typer.Option(help="Nodes this close hear each other, linked or not.")
]
Interference = Annotated[
    Literal["acknowledged", "receiver"],
    typer.Option(help="When two links conflict; receiver is the paper's rule."),
]
Channels = Annotated[
    int | None, typer.Option(help="Channel offsets. Default: as many as --hopping has, or 4.")
]
Hopping = Annotated[
    str | None, typer.Option(metavar="15,25,26,20", help="The channel hopping sequence.")
]
Routing = Annotated[
    Literal["balanced", "shortest"], typer.Option(help="Spread the load, or take shortest routes.")
]
Metric = Annotated[Literal["etx", "hops"], typer.Option(help="What shortest routes minimise.")]
Lossless = Annotated[bool, typer.Option("--lossless", help="Plan no spare cells for lost packets.")]
Delivery = Annotated[float, typer.Option(help="The share of each node's packets that must arrive.")]
MaxAttempts = Annotated[int, typer.Option(help="Transmissions of a packet on one hop, at most.")]
SlotLength = Annotated[float, typer.Option(help="The length of a slot.")]
Interval = Annotated[
    float | None, typer.Option(help="How often each node reports; fail if the frame is longer.")
]


def parse_hopping(text: str | None) -> list[int] | None:
    """Channel numbers from the text of ``--hopping``."""
    if text is None:
        return None
    channels = text.replace(",", " ").replace(";", " ").split()
    if not channels or not all(channel.isdecimal() and len(channel) < 5 for channel in channels):
        raise InputError(f"--hopping takes channel numbers like 15,25,26,20, not {text!r}")
    return [int(channel) for channel in channels]
