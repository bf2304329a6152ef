"""The options that several backscatter commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from airthrift import backscatter

ReaderOption = Annotated[
    str,
    typer.Option(
        metavar="URL", help="sim:SCENARIO, replay:SAMPLES, llrp://HOST[:PORT] or zmq://HOST:PORT."
    ),
]
ProfileOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The reader's draw: m5e, rf or a TOML file.")
]
LatencyOption = Annotated[float, typer.Option(help="The longest that the carrier may stay off.")]
ModelOption = Annotated[
    Path | None, typer.Option(help="A model from `train`, instead of the shipped one.")
]


@dataclass(frozen=True)
class Limits:
    """The options that bound a reader's power."""

    max_power_dbm: Annotated[
        float | None, typer.Option(help="Never transmit above this, probes included.")
    ] = None
    region: Annotated[
        str | None, typer.Option(help="fcc, etsi or etsi-upper. By default, the reader's own.")
    ] = None
    antenna_gain_dbi: Annotated[float, typer.Option(help="For the region's radiated limit.")] = 9.0
    cable_loss_db: Annotated[float, typer.Option(help="For the region's radiated limit.")] = 0.0

    def for_api(self) -> "backscatter.PowerLimits":
        return backscatter.PowerLimits(**vars(self))
