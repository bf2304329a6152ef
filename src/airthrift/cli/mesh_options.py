"""The arguments that several mesh commands take."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from airthrift import api
from airthrift.cli.console import SeedOption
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


def _option(purpose: str, default: str | None = None, **more: Any) -> Any:
    return typer.Option(help=f"{purpose} Default: {default}." if default else purpose, **more)


@dataclass(frozen=True)
class PlanSettings:
    """The options of ``plan`` and ``upgrade``. ``None`` leaves a choice to the library."""

    sinks: Sinks = None
    range_m: Range = None
    interference_range_m: InterferenceRange = None
    channels: Annotated[int | None, _option("Channel offsets.", "as --hopping has, or 4")] = None
    hopping: Annotated[
        str | None, _option("The channel hopping sequence.", metavar="15,25,26,20")
    ] = None
    routes: Annotated[
        Literal["balanced", "shortest"] | None,
        _option("Spread the load, or take shortest routes.", "balanced"),
    ] = None
    metric: Annotated[
        Literal["etx", "hops"] | None, _option("What shortest routes minimise.", "etx")
    ] = None
    interference: Annotated[
        Literal["acknowledged", "receiver"] | None,
        _option("When two links conflict; receiver is the paper's rule.", "acknowledged"),
    ] = None
    lossless: Annotated[
        bool, typer.Option("--lossless", help="Plan no spare cells for lost packets.")
    ] = False
    delivery: Annotated[
        float | None, _option("The share of each node's packets that must arrive.", "0.99")
    ] = None
    max_attempts: Annotated[
        int | None, _option("Transmissions of a packet on one hop, at most.", "32")
    ] = None
    slot_ms: Annotated[float | None, _option("The length of a slot.", "10")] = None
    interval_s: Annotated[
        float | None, _option("How often each node reports; fail if the frame is longer.")
    ] = None
    max_cells_per_node: Annotated[
        int | None, _option("The size of each mote's cell table, a sink's too.")
    ] = None
    max_queue: Annotated[
        int | None, _option("Each mote's packet buffers; one is kept for beacons.")
    ] = None
    seed: SeedOption = 0

    @property
    def reading(self) -> dict[str, Any]:
        """The keyword arguments that say how to read the network file."""
        ranges = {"range_m": self.range_m, "interference_range_m": self.interference_range_m}
        return {"sinks": self.sinks or (), **ranges}

    @property
    def options(self) -> dict[str, Any]:
        """The fields of ``PlanOptions`` that the user chose."""
        chosen = asdict(self) | {"hopping": parse_hopping(self.hopping)}
        if not self.lossless and self.delivery is None:
            del chosen["lossless"]
        return {
            name: value
            for name, value in chosen.items()
            if value is not None and name not in self.reading
        }


def parse_hopping(text: str | None) -> list[int] | None:
    """Channel numbers from the text of ``--hopping``."""
    if text is None:
        return None
    channels = text.replace(",", " ").replace(";", " ").split()
    if not channels or not all(channel.isdecimal() and len(channel) < 5 for channel in channels):
        raise InputError(f"--hopping takes channel numbers like 15,25,26,20, not {text!r}")
    return [int(channel) for channel in channels]


@dataclass(frozen=True)
class RunSetup:
    sinks: Sinks = None
    range_m: Range = None
    interference_range_m: InterferenceRange = None
    channels: Annotated[int, typer.Option(help="Channels that links can use at once.")] = 1
    interference: Interference = "acknowledged"
    routes: Annotated[
        Literal["balanced", "shortest"],
        typer.Option(help="Spread the load, or take shortest routes."),
    ] = "shortest"
    metric: Annotated[
        Literal["etx", "hops"], typer.Option(help="What shortest routes minimise.")
    ] = "etx"

    def for_api(self) -> "api.mesh.Setup":
        chosen: dict[str, Any] = vars(self) | {"sinks": self.sinks or ()}
        return api.mesh.Setup(**chosen)
